import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { createRepository, type Files, git, writeFiles } from './repository.ts';

export const BIN = fileURLToPath(new URL('../../dist/autobuild.cjs', import.meta.url));
const AGENT = fileURLToPath(new URL('scripted-agent.mjs', import.meta.url));

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

/** Starts the built command with a clean environment and a throwaway home. */
export function startCli(cwd: string, home: string, args: string[], env = {}) {
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: home, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      printed[name] += chunk;
    });
  }
  const ended = new Promise((resolve) => child.on('close', resolve)).then((code) => ({
    code,
    ...printed,
    text: printed.stdout + printed.stderr,
    json: args.includes('--json') && code !== null ? JSON.parse(printed.stdout) : undefined,
  }));
  return { child, printed, ended };
}

/**
 * A repository whose every role is played by `script(request, tools)`. The script runs in the agent's process, so it
 * can use nothing from the test but `tools.data`; see scripted-agent.mjs for the tools. Returning nothing approves,
 * or says done.
 */
export function scriptedProject({
  files,
  script,
  data = {},
  config = {},
  name = undefined,
}: { files: Files } & Record<string, unknown>) {
  const root = createRepository(files, name);
  const folder = dirname(root);
  const [home, agentFolder] = [join(folder, 'home'), join(folder, 'agent')];
  const command = [process.execPath, AGENT, join(agentFolder, 'script.mjs')];
  const configure = (more) => {
    const settings = { agents: { default: { command } }, sandbox: { writable: [agentFolder] }, ...more };
    writeFiles(root, { 'autobuild.yaml': JSON.stringify(settings) });
  };
  const rescript = (next) =>
    writeFiles(agentFolder, {
      'script.mjs': `export const data = ${JSON.stringify(data)};\nexport const script = ${next};\n`,
    });
  const lines = (file) =>
    existsSync(file)
      ? readFileSync(file, 'utf8')
          .split('\n')
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : [];
  writeFiles(home, { '.keep': '' });
  configure(config);
  rescript(script);
  const start = (args: string[], { cwd = root, env = {} } = {}) => startCli(cwd, home, args, env);
  return {
    root,
    folder,
    home,
    agentFolder,
    command,
    configure,
    rescript,
    start,
    run: (...args: string[]) => start(args).ended,
    /** Every request that an agent has received. */
    calls: () => lines(join(agentFolder, 'calls.jsonl')),
    journal: (id: string) => lines(join(root, '.guardkit/runs', id, 'journal.jsonl')),
    git: (...args: string[]) => git(root, ...args),
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
  };
}

export const nodeTest = (name: string, module: string, assertion: string) =>
  `import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport * as subject from '../src/${module}.js';\n\ntest('${name}', () => {\n  ${assertion};\n});\n`;

/** A project with one passing test and no dependencies. `node --test` spares each check the start of npm. */
export const SMALL_PROJECT = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'src/add.js': 'export function add(a, b) {\n  return a + b;\n}\n',
  'test/add.test.js': nodeTest('adds', 'add', 'assert.equal(subject.add(1, 2), 3)'),
};
export const QUICK_TESTS = { commands: { test: 'node --test' } };
