import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import getPort from 'get-port';
import { expect, test } from 'vitest';
import { settingsOnWorker } from '../../src/cluster/worker/settings.ts';
import { parseConfig } from '../../src/project/config.ts';
import { resolveSettings } from '../../src/project/settings.ts';
import { featureProject } from '../feature/project.ts';
import { BIN } from '../support/cli.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

test('no origin, a bad address and a server that is not there are refused before anything is journalled', async () => {
  const project = featureProject({ tasks: { A: [] } });
  const address = `127.0.0.1:${await getPort()}`;
  const refusal = async (...args) => {
    const { code, json } = await project.run(...args, '--no-sandbox', '--json');
    return `${code} ${json.message}`;
  };
  expect(await refusal('feature', 'FEAT-1', '--cluster', address)).toMatch(/^3 .*git remote add origin/);
  project.git('remote', 'add', 'origin', project.root);
  expect(await refusal('task', 'A', '--cluster', 'nowhere')).toMatch(/^3 .*HOST:PORT/);
  expect(await refusal('worker', '--cluster', address)).toMatch(
    /^1 Cannot use the Temporal server at \S+ \((no answer|.*ECONNREFUSED)/,
  );
  expect(existsSync(join(project.root, '.guardkit/runs/FEAT-1/journal.jsonl'))).toBe(false);
});

test("without Temporal's packages a local run works, and a cluster names the install command", () => {
  const project = featureProject({ tasks: { A: [] } });
  const [source, copy] = [dirname(dirname(BIN)), join(temporaryFolder(), 'autobuild')];
  for (const path of ['dist', 'assets', 'src/agents/prompts', 'package.json'])
    cpSync(join(source, path), join(copy, path), { recursive: true });
  mkdirSync(join(copy, 'node_modules'));
  for (const name of readdirSync(join(source, 'node_modules')).filter((name) => name !== '@temporalio'))
    symlinkSync(join(source, 'node_modules', name), join(copy, 'node_modules', name));
  const run = (...args) =>
    spawnSync(process.execPath, [join(copy, 'dist/autobuild.cjs'), ...args, '--no-sandbox'], {
      cwd: project.root,
      env: { PATH: process.env.PATH, HOME: project.home },
      encoding: 'utf8',
    });

  for (const command of [['feature', 'FEAT-1'], ['worker']]) {
    const { status, stderr } = run(...command, '--cluster', '127.0.0.1:1');
    expect([status, stderr]).toEqual([1, expect.stringMatching(/npm install .*@temporalio\/worker@\d/)]);
  }
  expect(run('feature', 'FEAT-1').status).toBe(0);
});

/** The settings with which a worker that has the configuration `own` would do a run that has `wanted`. */
function onWorker(wanted, own, { root = temporaryFolder(), flags = {} } = {}) {
  const read = (config) => parseConfig(JSON.stringify(config), 'autobuild.yaml');
  const settings = resolveSettings(read(wanted), flags, { root, folder: '' });
  return settingsOnWorker({ settings, copied: settings.project.copy }, { root, config: read(own), sandbox: true });
}

test("the run chooses commands and models, and the sandbox, services and routes to agents are the worker's", () => {
  const root = temporaryFolder();
  writeFiles(root, { '.env': '', 'mine/a.test.js': '' });
  const gateway = (port) => ({ provider: 'claude', model: 'haiku', base_url: `http://127.0.0.1:${port}` });
  const config = (side, port) => ({
    commands: { test: `${side} test` },
    services: { up: `${side} up` },
    sandbox: { writable: [`/${side}`], docker: side === 'theirs' },
    hidden_tests: side,
    agents: { player: gateway(port), coach: { command: [`/${side}/coach`] } },
  });
  const flags = { sandbox: false, agent: 'claude:opus' };
  const { project, agents } = onWorker({ ...config('theirs', 1), copy: ['.env'] }, config('mine', 2), { root, flags });
  expect(project).toMatchObject({
    commands: { test: 'theirs test' },
    services: { up: 'mine up' },
    sandbox: { enabled: true, writable: ['/mine'], docker: false },
    hiddenTests: 'mine',
    copy: ['.env'],
  });
  expect(agents.player).toEqual({ provider: 'claude', model: 'opus', baseUrl: 'http://127.0.0.1:2' });
  expect(agents.coach.command).toEqual(['/mine/coach']);
});

test.each([
  [{ copy: ['.env'] }, {}, 'no .env'],
  [{ services: { up: 'up' } }, {}, 'no services'],
  [{ hidden_tests: '.' }, {}, 'no hidden_tests'],
  [{ hidden_tests: 'gone' }, { hidden_tests: 'gone' }, 'Put them in'],
  [{ agents: { default: { acp: ['gemini'] } } }, {}, 'acp (gemini)'],
  [
    { agents: { default: { provider: 'codex', base_url: 'http://127.0.0.1:1' } } },
    { agents: { default: 'codex' } },
    'base_url',
  ],
])('a worker refuses a run with %j when its own configuration is %j', (wanted, own, reason) => {
  expect(() => onWorker(wanted, own)).toThrow(reason);
});
