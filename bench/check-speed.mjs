// How long `autobuild verify` takes for a typical change: with a slow suite, and in a large repository.
// The base is already measured, as it is in a run, where that happens while the player works.
import { DISCOUNT, javascript, LABEL, TOTAL } from './scoreboard/projects.mjs';
import { autobuild, createRepository, git, sourceFiles, timed, times, writeFiles } from './support.mjs';

const COMMAND = 'node --test --test-concurrency=1';
const node = javascript('node:test');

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

console.table([
  measure('a small repository', {}, change()),
  measure('a suite of 20 s', slow, change(sleeps)),
  measure('20,000 files', sourceFiles(20_000), change()),
]);

function measure(project, files, changes) {
  const root = createRepository({ ...node.files, ...files, 'autobuild.yaml': `commands: { test: ${COMMAND} }\n` });
  const commit = (more) => {
    writeFiles(root, more);
    git(root, 'commit', '-qam', 'Change');
  };
  const verify = (...flags) =>
    autobuild(root, ['verify', 'HEAD', '--base', 'HEAD~1', ...flags, ...process.argv.slice(2)]).seconds;
  const round = (value) => Number(value.toFixed(2));

  commit({ 'README.md': '# The shop\n' });
  verify();
  const suite = timed(root, COMMAND.split(' ')).seconds;
  commit(changes);
  const [check, again] = [verify('--type', 'feature'), verify('--type', 'feature')];
  return {
    project,
    'suite (s)': round(suite),
    'check (s)': round(check),
    ratio: round(check / suite),
    'from the cache (s)': round(again),
  };
}
