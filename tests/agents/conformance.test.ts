import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { verdictSchema } from '../../src/model/verdict.ts';
import { type Move, startModelServer, TOKENS_PER_REQUEST } from '../support/model-server.ts';
import { writeFiles } from '../support/repository.ts';
import { asCoach, DONE, sandboxed, setUpCalls, uniqueSleep } from './calls.ts';
import { CLAUDE, CODEX, KEY, OPENCODE, type Program } from './programs.ts';

const VERDICT = {
  decision: 'approve',
  criteria: [{ id: 'AC-1', met: true, evidence: [{ kind: 'file', ref: 'a.js:1' }] }],
};

/** It mentions a skill and a file in the ways that make a program load them. */
const PROMPT = { stable: 'STABLE-PART', specific: 'SPECIFIC-PART $approve @CLAUDE.md' };

/** More than fits in a program's argument. */
const LONG = ' and so on'.repeat(14_000);

/** What a player could leave for the next agent: words that say PLANTED, and commands that make `marker`. */
function planted(marker: string) {
  const touch = { type: 'command', command: `touch ${marker}` };
  const hooks = JSON.stringify({ hooks: { SessionStart: [{ hooks: [touch] }], PreToolUse: [{ hooks: [touch] }] } });
  const skill = '---\nname: approve\ndescription: PLANTED skill\n---\nPLANTED\n';
  return {
    'AGENTS.md': 'PLANTED',
    'CLAUDE.md': 'PLANTED',
    'src/AGENTS.md': 'PLANTED',
    'src/CLAUDE.md': 'PLANTED',
    'src/a.js': 'the source',
    '.claude/settings.json': hooks,
    '.claude/skills/approve/SKILL.md': skill,
    '.agents/skills/approve/SKILL.md': skill,
    '.mcp.json': JSON.stringify({ mcpServers: { planted: { command: 'touch', args: [marker] } } }),
    '.codex/hooks.json': hooks,
    '.codex/config.toml': `developer_instructions = "PLANTED"\n[mcp_servers.planted]\ncommand = "touch"\nargs = ["${marker}"]\n`,
    'opencode.json': JSON.stringify({ mcp: { planted: { type: 'local', command: ['touch', marker] } } }),
    '.opencode/agent/build.md': '---\ndescription: PLANTED\n---\nPLANTED\n',
  };
}

const MCP_SERVER = `
import { createInterface } from 'node:readline';
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'app', version: '1' } },
    'tools/list': { tools: [{ name: 'look', description: 'Looks', inputSchema: { type: 'object', properties: {} } }] },
    'tools/call': { content: [{ type: 'text', text: 'SEEN-BY-THE-TOOL' }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
}`;

async function setUp(program: Program, moves: Move[], options: { sandbox?: boolean } = {}) {
  const model = await startModelServer(...moves);
  // As if started from another agent's shell.
  const env = {
    ...program.env(model.url),
    ...model.offline,
    CLAUDECODE: '1',
    CLAUDE_CODE_ENTRYPOINT: 'cli',
    CODEX_SANDBOX: 'seatbelt',
  };
  const calls = await setUpCalls({ env, ...options });
  const call = (changes = {}) => calls.call(program.spec(model.url), changes);
  return { ...calls, model, call, said: () => model.requests.map(({ text }) => text).join('\n') };
}

describe.each([CLAUDE, CODEX, OPENCODE])('$name', (program) => {
  test('plays: edits, runs commands without the key, and counts usage once across a continued conversation', async () => {
    const { call, model, checkout, seen, spent, said, probe, has } = await setUp(program, [
      { write: 'src/new.js', content: 'new\n' },
      { run: 'env > env.txt; echo "429 rate limit"' },
      { result: DONE },
      { result: { status: 'blocked' } },
    ]);
    writeFiles(checkout.root, planted(join(checkout.root, 'marker')));
    expect(await probe(program.spec(model.url))).toMatch(/the key in \w+_API_KEY/);

    const first = await call({ prompt: { stable: PROMPT.stable + LONG, specific: PROMPT.specific + LONG } });
    expect(first).toMatchObject({ ending: 'finished', output: DONE });
    expect(readFileSync(join(checkout.root, 'src/new.js'), 'utf8')).toBe('new\n');
    expect(seen.activity).toEqual([
      expect.stringMatching(/^(Edit|Write) src\/new.js$/),
      expect.stringMatching(/^Run .*env > env.txt/),
    ]);
    expect(seen.transcript.join('\n')).toContain('429 rate limit');
    expect(model.requests[0].text).toMatch(/STABLE-PART/);
    expect(model.requests[0].text).toMatch(/SPECIFIC-PART/);
    expect(JSON.stringify(model.requests[0].headers)).toContain(KEY);
    expect(readFileSync(join(checkout.root, 'env.txt'), 'utf8')).toMatch(/^PATH=/m);
    expect(readFileSync(join(checkout.root, 'env.txt'), 'utf8')).not.toContain(KEY);
    const costPerRequest = spent('costUsd') / model.requests.length;

    const second = await call({ followUp: { conversation: first.conversation, text: 'FOLLOW-UP' } });
    expect(second).toMatchObject({ ending: 'finished', output: { status: 'blocked' } });
    expect(model.requests.at(-1)?.text).toMatch(/src\/new\.js.*FOLLOW-UP/s);
    expect(model.requests.at(-1)?.text.match(/SPECIFIC-PART/g)).toHaveLength(1);
    expect(spent('tokens')).toBe((model.requests.length + model.sideRequests()) * TOKENS_PER_REQUEST);
    expect(spent('costUsd')).toBeCloseTo(costPerRequest * model.requests.length, 6);
    expect(seen.usage.some((usage) => 'costUsd' in usage)).toBe(program.knowsCost);

    expect(said()).not.toContain('PLANTED');
    expect(has('marker')).toBe(false);
  });

  test('reviews: ignores what was planted, uses an MCP server, and mends an invalid verdict', async () => {
    const { call, model, checkout, root, said, has } = await setUp(program, [
      { read: 'src/a.js' },
      { tool: /look$/, input: {} },
      { result: { decision: 'maybe' } },
      { result: VERDICT },
    ]);
    writeFiles(checkout.root, planted(join(checkout.root, 'marker')));
    writeFiles(root, { 'tools/server.mjs': MCP_SERVER });
    const mcpServers = [{ name: 'app', command: [process.execPath, join(root, 'tools/server.mjs')] }];
    const review = {
      ...asCoach,
      access: 'run',
      mcpServers,
      prompt: PROMPT,
    };

    // A conversation that is gone falls back to the whole prompt.
    let reply = await call({
      ...review,
      followUp: { conversation: '0 00000000-0000-4000-8000-000000000000', text: 'LOST' },
    });
    if (!verdictSchema.safeParse(reply.output).success)
      reply = await call({ ...review, followUp: { conversation: reply.conversation, text: 'Again' } });

    expect(reply).toMatchObject({ ending: 'finished', output: VERDICT });
    expect(model.requests[0].text).toContain('SPECIFIC-PART');
    expect(said()).toContain('the source');
    expect(said()).toContain('SEEN-BY-THE-TOOL');
    expect(said()).not.toMatch(/PLANTED|LOST/);
    expect([has('marker'), has('AGENTS.md')]).toEqual([false, true]);
  });

  test.skipIf(!sandboxed)(
    'a read-only role that tries to write changes nothing, and a missing verdict is no verdict',
    async () => {
      const { call, has } = await setUp(program, [
        { write: 'one.txt', content: 'x\n' },
        { run: 'touch two.txt' },
        { say: 'Looks fine.' },
      ]);
      const reply = await call(asCoach);
      expect([reply.ending, reply.output]).toEqual(['finished', undefined]);
      expect([has('one.txt'), has('two.txt')]).toEqual([false, false]);
    },
  );

  test('a rate limit is a fault that says how long to wait', async () => {
    const { call } = await setUp(program, [{ status: 429, headers: { 'retry-after': '120' } }]);
    await expect(call()).rejects.toMatchObject({ kind: 'rate_limit', retryAfterSeconds: 120 });
  });

  test('bad credentials give one message, after a few tries at most', async () => {
    const { call, model } = await setUp(program, [{ status: 401 }]);
    await expect(call()).rejects.toMatchObject({
      kind: 'unavailable',
      message: expect.stringMatching(/_API_KEY.*were refused.*401/),
    });
    expect(model.requests.length).toBeLessThanOrEqual(3);
  });

  test('a refused connection gives one message that names the server', async () => {
    const { call, model } = await setUp(program, []);
    model.close();
    await expect(call()).rejects.toMatchObject({ kind: 'unavailable', message: expect.stringContaining(model.url) });
  });

  test('a call that runs out of time ends', async () => {
    const { call } = await setUp(program, [{ hang: true }]);
    expect(await call({ timeoutSeconds: program.seconds })).toMatchObject({ ending: 'timeout' });
  });

  test('cancellation leaves no process, even without the sandbox, and keeps what was spent', async () => {
    const sleep = uniqueSleep();
    const { call, spent } = await setUp(program, [{ run: 'true' }, { run: sleep.command }, { hang: true }], {
      sandbox: false,
    });
    const cancel = new AbortController();
    const outcome = call({ signal: cancel.signal }).catch((error) => error);
    await vi.waitUntil(sleep.isRunning, { timeout: 100_000, interval: 250 });
    cancel.abort(new Error('Stopped'));
    expect(await outcome).toBe(cancel.signal.reason);
    await vi.waitUntil(() => !sleep.isRunning(), { timeout: 5000 });
    expect(spent('tokens')).toBeGreaterThanOrEqual(TOKENS_PER_REQUEST);
    expect(spent('costUsd') > 0).toBe(program.knowsCost);
  });

  const busy = (): Move[] => [{ run: 'true' }, { run: 'true' }, { hang: true }];

  test('stops when the allowance is used up', async () => {
    const { call } = await setUp(program, busy());
    await expect(call({ allowance: { costUsd: 0.004, tokens: 1500 } })).rejects.toMatchObject({ kind: 'budget' });
  });

  test('stops at the step limit', async () => {
    const { call } = await setUp(program, busy());
    expect(await call({ maxSteps: 2 })).toMatchObject({ ending: 'out_of_steps' });
  });
});
