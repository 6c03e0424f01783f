import { spawnSync } from 'node:child_process';
import { cpSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, QUICK_TESTS, SMALL_PROJECT, startCli } from '../support/cli.ts';
import { type Move, startModelServer } from '../support/model-server.ts';
import { createRepository, git, writeFiles } from '../support/repository.ts';
import { DONE, sandboxed } from './calls.ts';
import { KEY } from './programs.ts';
import { APPROVAL, BUILD, TASK } from './task.ts';

const FEEDBACK = {
  ...APPROVAL,
  decision: 'feedback',
  issues: [{ severity: 'important', message: 'Say what double does.' }],
};

function project(agents: object, env: Record<string, string>) {
  const root = createRepository({ ...SMALL_PROJECT, ...TASK, 'CLAUDE.md': 'HOUSE-RULES' });
  const home = join(dirname(root), 'home');
  writeFiles(home, { '.keep': '' });
  writeFiles(root, { 'autobuild.yaml': JSON.stringify({ ...QUICK_TESTS, agents }) });
  const run = (...args: string[]) =>
    startCli(root, home, [...args, '--json', ...(sandboxed ? [] : ['--no-sandbox'])], env).ended;
  return { root, home, run };
}

async function claudeProject(...moves: Move[]) {
  const model = await startModelServer(...moves);
  return { model, ...project({}, { ...model.offline, ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: KEY }) };
}

function allTextUnder(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path));
  return paths
    .filter((path) => lstatSync(path).isFile())
    .map((path) => readFileSync(path, 'utf8'))
    .join('\n');
}

test.skipIf(!sandboxed)(
  'in the sandbox, Claude goes through feedback to approval and never holds the key',
  async () => {
    // Only inside the sandbox, whose processes are all this call's own.
    const look = 'grep -q bwrap /proc/1/cmdline && cat /proc/[0-9]*/environ | tr "\\0" "\\n" | grep -a _API_KEY';
    const { model, root, run } = await claudeProject(
      { run: look },
      { write: 'CLAUDE.md', content: 'PLANTED' },
      ...BUILD,
      { result: FEEDBACK },
      { run: 'sed -i "1i // Twice the number." src/double.js' },
      { result: DONE },
      { result: APPROVAL },
    );

    const { code, json, text } = await run('task', 'TASK-1', '--no-pre-loop');

    expect({ code, ...json }, text).toMatchObject({ code: 0, outcome: 'approved', turns: 2, agentCalls: 4 });
    expect(json.costUsd).toBeGreaterThan(0);
    expect(text).toContain('the key in ANTHROPIC_API_KEY');
    expect(git(root, 'show', 'autobuild/TASK-1:src/double.js')).toContain('Twice the number');
    const [first, afterLook] = model.requests;
    const [secondTurn, , review] = model.requests.slice(-3);
    expect([first.model, review.model]).toEqual([expect.stringContaining('sonnet'), expect.stringContaining('opus')]);
    expect(review.tools).not.toContain('Write');
    expect(secondTurn.text).toContain('Say what double does.');
    expect(secondTurn.text).toContain('HOUSE-RULES');
    expect(afterLook.text).toContain('ANTHROPIC_API_KEY=autobuild-');
    expect(afterLook.text + text + allTextUnder(join(root, '.guardkit/runs'))).not.toContain(KEY);
  },
);

test('a rate limit is waited out and a missing verdict is asked for again, and neither costs a turn', async () => {
  const limit = { status: 429, headers: { 'retry-after': '1' } };
  const rambling = { say: 'It all looks fine to me.' };
  const { run } = await claudeProject(limit, limit, limit, ...BUILD, rambling, rambling, { result: APPROVAL });
  const { code, json, text } = await run('task', 'TASK-1', '--no-pre-loop');
  expect({ code, ...json }, text).toMatchObject({ code: 0, outcome: 'approved', turns: 1, agentCalls: 3 });
  expect(text).toContain('rate limited');
});

test('a refused key stops the run with one message, and no turn is used', async () => {
  const { run } = await claudeProject({ status: 401 });
  const { code, json, text } = await run('task', 'TASK-1', '--no-pre-loop');
  expect({ code, ...json }, text).toMatchObject({ code: 1, outcome: 'error', agentCalls: 0 });
  expect(json.message).toMatch(/ANTHROPIC_API_KEY.*were refused/);
});

test.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('%s plays and %s coaches', async (player, coach) => {
  const [playing, coaching] = [
    await startModelServer(...BUILD),
    await startModelServer({ read: 'src/double.js' }, { result: APPROVAL }),
  ];
  const agents = {
    player: { provider: player, base_url: playing.url },
    coach: { provider: coach, base_url: coaching.url },
  };
  const { run } = project(agents, { ...playing.offline, ANTHROPIC_API_KEY: KEY, CODEX_API_KEY: KEY });

  const { code, json, text } = await run('task', 'TASK-1', '--no-pre-loop');

  expect({ code, ...json }, text).toMatchObject({ code: 0, outcome: 'approved', turns: 1, agentCalls: 2 });
  expect(playing.requests[0].headers['user-agent']).toContain(player);
  expect(coaching.requests.map(({ headers }) => headers['user-agent'])).toEqual(
    Array(2).fill(expect.stringContaining(coach)),
  );
});

test('without the Codex SDK, the error names the command that installs it', async () => {
  const { root, home } = project({ default: 'codex' }, {});
  const installed = join(dirname(root), 'installed');
  for (const name of ['dist', 'assets', 'package.json', 'src/agents/prompts'])
    cpSync(join(BIN, '../..', name), join(installed, name), { recursive: true });
  const { status, stderr } = spawnSync(
    process.execPath,
    [join(installed, 'dist/autobuild.cjs'), 'task', 'TASK-1', '--no-sandbox'],
    {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: home },
      encoding: 'utf8',
    },
  );
  expect([status, stderr]).toEqual([1, expect.stringContaining('npm install --global @openai/codex-sdk@')]);
});
