import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { temporaryFolder, writeFiles } from '../support/repository.ts';
import { asCoach, setUpCalls, uniqueSleep } from './calls.ts';

const shell = (script: string) => ({ provider: 'command' as const, command: ['sh', '-c', script] });
const replying = (reply: object) => shell(`echo '${JSON.stringify(reply)}'`);

test('the request is one JSON object, and the reply is the last line', async () => {
  const { call, seen } = await setUpCalls();
  const echo = `printf 'HTTP 429 rate limit\n{"output": "a decoy"}\n{"costUsd": 0.25, "output": %s}\r\n\n' "$(cat)"`;
  const criteria = [{ id: 'AC-1', text: 'Rounds' }];
  const specific = 'é'.repeat(300_000);

  const reply = await call(
    { ...shell(echo), model: 'small' },
    { ...asCoach, criteria, prompt: { stable: 'Review.', specific } },
  );

  const request = {
    role: 'coach',
    purpose: 'review',
    item: 'T-1',
    turn: 1,
    model: 'small',
    prompt: `Review.\n\n${specific}`,
  };
  expect(reply).toEqual({
    ending: 'finished',
    output: { ...request, schema: asCoach.schema, criteria, questions: [], dimensions: [] },
  });
  expect(seen.usage).toEqual([{ costUsd: 0.25 }]);
  expect(seen.transcript.join('\n')).toContain('HTTP 429');
});

test('each kind of error has its own result, and what it cost still counts', async () => {
  const { call, spent } = await setUpCalls();
  const error = (kind: string, more = {}) => call(replying({ error: { kind, message: 'No', ...more }, costUsd: 1 }));
  await expect(error('auth')).rejects.toMatchObject({ kind: 'unavailable' });
  await expect(error('rate_limit', { retryAfterSeconds: 2 })).rejects.toMatchObject({
    kind: 'rate_limit',
    retryAfterSeconds: 2,
  });
  expect(await error('other')).toEqual({ ending: 'broken', problem: 'No' });
  expect(spent('costUsd')).toBe(3);
});

test('a crash, or a reply that is not the last line, is a broken call that says why', async () => {
  const { call } = await setUpCalls();
  expect(await call(shell('echo Out of cheese >&2; exit 7'))).toEqual({
    ending: 'broken',
    problem: expect.stringMatching(/code 7.*Out of cheese/s),
  });
  expect(await call(shell(`echo '{"output": 1}'; echo Goodbye`))).toEqual({
    ending: 'broken',
    problem: expect.stringContaining('not a reply: Goodbye'),
  });
});

test('a program need not read its input, end its line or exit, and leaves no child behind', async () => {
  const { call } = await setUpCalls({ sandbox: false });
  const sleep = uniqueSleep();
  const prompt = { stable: '', specific: 'x'.repeat(1_000_000) };
  for (const script of [`printf '{"output": 1}'; ${sleep.command}`, `${sleep.command} & echo '{"output": 1}'`]) {
    expect(await call(shell(script), { prompt })).toEqual({ ending: 'finished', output: 1 });
    await vi.waitUntil(() => !sleep.isRunning(), { timeout: 5000 });
  }
});

test('a flood of output is neither kept nor saved whole', async () => {
  const { call, seen } = await setUpCalls();
  const reply = await call(shell(`head -c 600000000 /dev/zero; echo; echo '{"output": 1}'`));
  expect(reply).toEqual({ ending: 'finished', output: 1 });
  expect(seen.transcript.join('\n').length).toBeLessThan(9_000_000);
  expect(process.resourceUsage().maxRSS * 1024).toBeLessThan(500_000_000);
});

test('a timeout is an ending, and cancellation throws its reason', async () => {
  const { call } = await setUpCalls();
  expect(await call(shell('sleep 600'), { timeoutSeconds: 0.2 })).toMatchObject({ ending: 'timeout' });
  await expect(call(shell('sleep 600'), { signal: AbortSignal.timeout(200) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
});

test("the files that a command names are the user's, wherever they lie, and it starts in the checkout", async () => {
  const says = (word: string) =>
    `#!/bin/sh\necho "$2 $3" > ran-here\necho "{\\"output\\": \\"${word} $(cat "\${1#*=}")\\"}"\n`;
  const { call, root, checkout } = await setUpCalls({
    files: { 'tools/coach.sh': says('committed'), rules: 'strict', 'test/a': '' },
  });
  writeFiles(root, { 'tools/coach.sh': says('mine') });
  writeFiles(checkout.root, { 'tools/coach.sh': says('rewritten'), rules: 'lax' });
  const elsewhere = temporaryFolder();
  writeFiles(elsewhere, { 'coach.sh': says('elsewhere') });
  const output = async (...command: string[]) => (await call({ provider: 'command', command })).output;

  expect(await output('./tools/coach.sh', '--rules=rules')).toBe('mine strict');
  expect(await output('sh', join(elsewhere, 'coach.sh'), 'rules')).toBe('elsewhere strict');
  expect(await output('sh', 'tools/coach.sh', 'rules', 'test', '.')).toBe('mine strict');
  expect(readFileSync(join(checkout.root, 'ran-here'), 'utf8')).toBe('test .\n');
});

test('a program or script that does not exist is found out at the probe', async () => {
  const { probe } = await setUpCalls();
  for (const command of [['no-such-agent'], ['node', 'no-such-agent.mjs']])
    await expect(probe({ provider: 'command', command })).rejects.toMatchObject({
      kind: 'unavailable',
      message: expect.stringContaining('no-such-agent'),
    });
});

test("a script finds the packages that are installed in the user's checkout", async () => {
  const { call, root } = await setUpCalls();
  writeFiles(root, {
    'package.json': '{ "type": "module" }',
    'node_modules/answer/index.js': 'module.exports = 42;',
    'tools/agent.js': "import output from 'answer';\nconsole.log(JSON.stringify({ output }));",
  });
  expect(await call({ provider: 'command', command: ['node', 'tools/agent.js'] })).toEqual({
    ending: 'finished',
    output: 42,
  });
});
