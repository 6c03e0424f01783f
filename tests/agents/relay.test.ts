import { expect, test } from 'vitest';
import { startRelay } from '../../src/agents/relay.ts';
import { supervise } from '../../src/agents/supervise.ts';
import { startModelServer } from '../support/model-server.ts';
import { useEnvironment } from './calls.ts';

const account = { agent: 'The agent', description: 'a key', remedy: 'Mend it.' };
const call = { signal: new AbortController().signal, timeoutSeconds: 100 };
const ask = (url: string, key: string) =>
  fetch(`${url}/messages`, {
    method: 'POST',
    headers: { 'x-api-key': key },
    body: JSON.stringify({ tools: [{ name: 'Read' }] }),
  });

test('only a holder of the stand-in is served, and only while the call lasts', async () => {
  useEnvironment({});
  const model = await startModelServer({ say: 'Hello' });
  const { output: relay } = await supervise(call, async (supervisor) => {
    const relay = await startRelay({ url: model.url, secret: 'real$&' }, account, supervisor);
    const [guess, held] = [await ask(relay.url, 'a guess'), await ask(relay.url, relay.standIn)];
    return { ending: 'finished', output: { ...relay, statuses: [guess.status, held.status], text: await held.text() } };
  });
  expect(relay).toMatchObject({ statuses: [401, 200], text: expect.stringContaining('Hello') });
  expect(model.requests.map(({ headers }) => headers['x-api-key'])).toEqual(['real$&']);
  await expect(ask(relay.url, relay.standIn)).rejects.toThrow();
});

test.each([
  [{ status: 529 }, { kind: 'rate_limit', message: expect.stringContaining('overloaded') }],
  [
    { status: 429, error: { message: 'You exceeded your current quota' } },
    { kind: 'unavailable', message: expect.stringContaining('out of credit') },
  ],
])('a program that goes on retrying after %j is stopped', async (move, fault) => {
  useEnvironment({});
  const model = await startModelServer(move);
  const outcome = supervise(call, async (supervisor) => {
    const relay = await startRelay({ url: model.url }, account, supervisor);
    while (!supervisor.signal.aborted) await ask(relay.url, relay.standIn);
    return { ending: 'broken' };
  });
  await expect(outcome).rejects.toMatchObject(fault);
  expect(model.requests).toHaveLength(3);
});
