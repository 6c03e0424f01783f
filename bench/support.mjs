// What the benchmarks share: throwaway repositories, a timed CLI, and a table.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const BIN = fileURLToPath(new URL('../dist/autobuild.cjs', import.meta.url));

export const scratch = mkdtempSync(join(tmpdir(), 'autobuild-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export const env = { PATH: process.env.PATH, HOME: join(scratch, 'home'), TMPDIR: join(scratch, 'tmp') };
for (const folder of [env.HOME, env.TMPDIR]) mkdirSync(folder);

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }
}

export function git(root, ...args) {
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0'];
  return execFileSync('git', [...identity, ...args], { cwd: root, env, encoding: 'utf8', maxBuffer: 2 ** 28 }).trim();
}

export function createRepository(files) {
  const root = mkdtempSync(join(scratch, 'project-'));
  writeFiles(root, files);
  git(root, 'init', '-q', '-b', 'main');
  git(root, 'add', '-A');
  git(root, 'commit', '-q', '-m', 'Start');
  return root;
}

/** Runs a program to its end, and throws unless it exits as expected. */
export function timed(cwd, argv, { expect = 0, more = {} } = {}) {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(argv[0], argv.slice(1), {
    cwd,
    env: { ...env, ...more },
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  if (expect !== 'any' && status !== expect)
    throw new Error(`${argv.join(' ')} exited ${status}:\n${stdout.slice(-2000)}${stderr.slice(-2000)}`);
  return { seconds: (performance.now() - started) / 1000, status, stdout };
}

/** The CLI, with the peak memory of its own process. */
export function autobuild(cwd, args, options) {
  const { argv, megabytes } = probed(args);
  return { ...timed(cwd, argv, options), megabytes: megabytes() };
}

/** The CLI in the background. `ended` gives its peak memory. */
export function startAutobuild(cwd, args) {
  const { argv, megabytes } = probed(args);
  const child = spawn(argv[0], argv.slice(1), { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
  process.on('exit', () => child.kill());
  return { child, ended: once(child, 'exit').then(megabytes) };
}

function probed(args) {
  const folder = mkdtempSync(join(scratch, 'probe-'));
  writeFiles(folder, {
    'probe.cjs': `process.on('exit', () => require('fs').writeFileSync(__dirname + '/peak', String(process.resourceUsage().maxRSS)));`,
  });
  return {
    argv: [process.execPath, '--require', join(folder, 'probe.cjs'), BIN, ...args],
    megabytes: () => Math.round(Number(readFileSync(join(folder, 'peak'), 'utf8')) / 1024),
  };
}

/** `amount` files, each of which `entry(index)` gives as a path and a content. */
export function times(amount, entry) {
  return Object.fromEntries(Array.from({ length: amount }, (_, index) => entry(index)));
}

export function sourceFiles(amount) {
  return times(amount, (index) => [
    `src/part-${Math.floor(index / 100)}/file-${index}.js`,
    `export const value = ${index};\n`,
  ]);
}

export function median(rounds, measure) {
  return Array.from({ length: rounds }, measure).sort((one, other) => one - other)[Math.floor(rounds / 2)];
}
