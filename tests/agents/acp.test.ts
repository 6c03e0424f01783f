import { expect, test } from 'vitest';
import { writeFiles } from '../support/repository.ts';
import { asCoach, setUpCalls } from './calls.ts';

/** The least that ACP allows: no MCP over HTTP, no way to continue, no usage. It asks before it edits. */
const PLAIN_AGENT = `
import { createInterface } from 'node:readline';
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const options = ['allow_once', 'reject_once'].map((kind) => ({ kind, name: kind, optionId: kind }));
let prompt;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1 } });
  else if (method === 'session/new' && process.argv[2] === 'signed-out') send({ id, error: { code: -32000, message: 'Sign in' } });
  else if (method === 'session/new') send({ id, result: { sessionId: 's' } });
  else if (method === 'session/prompt' && process.argv[2] === 'crash') process.exit(9);
  else if (method === 'session/prompt') {
    prompt = { id, text: params.prompt[0].text };
    send({ id: 'ask', method: 'session/request_permission', params: { sessionId: 's', toolCall: { toolCallId: 't', kind: 'edit' }, options } });
  } else if (id === 'ask') {
    const text = 'Here it is:\\n\`\`\`json\\n' + JSON.stringify({ edit: result.outcome.optionId, prompt: prompt.text.slice(0, 11) }) + '\\n\`\`\`\\n';
    send({ method: 'session/update', params: { sessionId: 's', update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } } } });
    send({ id: prompt.id, result: { stopReason: 'end_turn' } });
  } else send({ id, error: { code: -32601, message: 'Method not found' } });
}`;

async function setUp() {
  const calls = await setUpCalls();
  writeFiles(calls.root, { 'agent.mjs': PLAIN_AGENT });
  return {
    ...calls,
    plain: (...args: string[]) => ({ provider: 'acp' as const, command: ['node', 'agent.mjs', ...args] }),
  };
}

test('an agent with no optional ability answers in its last message, and its role decides what it may do', async () => {
  const { call, plain, seen } = await setUp();
  const { output, conversation } = await call(plain());
  expect(output).toEqual({ edit: 'allow_once', prompt: 'STABLE-PART' });
  const review = await call(plain(), { ...asCoach, followUp: { conversation, text: 'More' } });
  expect(review.output).toEqual({ edit: 'reject_once', prompt: 'STABLE-PART' });
  expect(seen.usage).toEqual([]);
});

test('a missing login, an unknown model and a failed start are faults; a later crash is a broken call', async () => {
  const { call, plain } = await setUp();
  await expect(call(plain('signed-out'))).rejects.toMatchObject({
    kind: 'unavailable',
    message: expect.stringContaining('sign in'),
  });
  await expect(call({ ...plain(), model: 'big' })).rejects.toMatchObject({
    kind: 'unavailable',
    message: expect.stringContaining('"big"'),
  });
  await expect(call({ provider: 'acp', command: ['sh', '-c', 'echo Unknown flag >&2; exit 2'] })).rejects.toMatchObject(
    {
      kind: 'unavailable',
      message: expect.stringContaining('did not start (it exited with code 2: Unknown flag)'),
    },
  );
  expect(await call(plain('crash'))).toMatchObject({ ending: 'broken', problem: expect.stringContaining('code 9') });
});
