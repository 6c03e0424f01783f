// How long `autobuild verify` takes for a typical change: with a slow suite, and in a large repository.
// The base is already measured, as it is in a run, where that happens while the player works.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeFiles } from './scoreboard/agent.mjs';
import { DISCOUNT, javascript, LABEL, TOTAL } from './scoreboard/projects.mjs';

const BIN = fileURLToPath(new URL('../dist/autobuild.js', import.meta.url));
const COMMAND = 'node --test --test-concurrency=1';
const node = javascript('node:test');
const times = (amount, entry) => Object.fromEntries(Array.from({ length: amount }, (_, index) => entry(index)));

// Twenty files of a second each, the changed one among them. They sleep, so a busy machine matters less.
const sleeps = "it('waits', () => new Promise((resolve) => setTimeout(resolve, 950)));\n";
const priceTests = (names, ...tests) => node.suite(names, 'price', ...tests);
const { total, label, discount } = node.tests;
const change = (...first) => ({
  'src/price.js': node.module(TOTAL, LABEL, DISCOUNT),
  'test/price.test.js': priceTests('discount, label, total', ...first, total, label, discount),
});
const slow = {
  ...times(19, (index) => [`test/slow-${index}.test.js`, priceTests('total', sleeps)]),
  'test/price.test.js': priceTests('label, total', sleeps, total, label),
};
const large = times(20_000, (index) => [
  `src/part-${index % 200}/file-${index}.js`,
  `export const value = ${index};\n`,
]);

console.table([
  measure('a small repository', {}, change()),
  measure('a suite of 20 s', slow, change(sleeps)),
  measure('20,000 files', large, change()),
]);

function measure(project, files, changes) {
  const home = mkdtempSync(join(tmpdir(), 'autobuild-speed-'));
  const root = join(home, 'shop');
  const options = { cwd: root, env: { PATH: process.env.PATH, HOME: home }, encoding: 'utf8' };
  const commit = (more) => {
    writeFiles(root, more);
    execFileSync(
      'sh',
      [
        '-c',
        'git init -qb main; git add -A; git -c gc.auto=0 -c user.name=T -c user.email=t@example.com commit -qm Change',
      ],
      options,
    );
  };
  const verify = (...flags) => {
    const started = performance.now();
    const { status, stdout } = spawnSync(
      process.execPath,
      [BIN, 'verify', 'HEAD', '--base', 'HEAD~1', ...flags, ...process.argv.slice(2)],
      options,
    );
    if (status !== 0) throw new Error(stdout);
    return (performance.now() - started) / 1000;
  };
  try {
    commit({ ...node.files, ...files, 'autobuild.yaml': `commands: { test: ${COMMAND} }\n` });
    commit({ 'README.md': '# The shop\n' });
    verify();
    const started = performance.now();
    execFileSync('sh', ['-c', COMMAND], options);
    const suite = (performance.now() - started) / 1000;
    commit(changes);
    const [check, again] = [verify('--type', 'feature'), verify('--type', 'feature')];
    const round = (value) => Number(value.toFixed(2));
    return {
      project,
      'suite (s)': round(suite),
      'check (s)': round(check),
      ratio: round(check / suite),
      'from the cache (s)': round(again),
    };
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
