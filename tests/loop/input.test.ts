import { expect, test } from 'vitest';
import { draftOf, limitsOf, modeOf, refuseNewSignal, withinCheckout } from '../../src/cli/loop/request.ts';
import { metricIn } from '../../src/model/loop-signal.ts';
import { inputsOf, signalFiles } from '../../src/steps/loop/signal-files.ts';

const WHERE = { root: '/repo', folder: 'web' };
const invalid = (words) => expect.objectContaining({ kind: 'invalid', message: expect.stringContaining(words) });

test.each([
  ['took 5 ms\r\ntook 1,234.5 ms\r\n', 'took (\\S+) ms$', 1234.5],
  ['score=-0.5e2', 'score=(.+)', -50],
  ['size 0', '^size (\\d+)', 0],
  ['took 1,5 ms', 'took (\\S+)', undefined],
  ['took NaN', 'took (\\w+)', undefined],
  ['took ', 'took (\\d*)', undefined],
])('reads the metric in %j', (output, pattern, value) => {
  expect(metricIn(output, pattern)).toBe(value);
});

test('refuses bad flags, and says what to do', () => {
  expect(() => modeOf('faster')).toThrow(invalid('ab-test'));
  expect(() => draftOf({ metric: '(' }, WHERE)).toThrow(invalid('not a regular expression'));
  expect(() => draftOf({ metric: '(?:\\d+)' }, WHERE)).toThrow(invalid('no group'));
  expect(() => draftOf({ experiment: ['one', ' '] }, WHERE)).toThrow(invalid('--experiment is empty'));
  expect(() => draftOf({ scope: ['../../x'] }, WHERE)).toThrow(invalid('outside'));
  expect(() => limitsOf('optimize', { maxPairs: 5000 })).toThrow(invalid('1000 at most'));
  for (const maxTime of ['soon', '0m', '-5m', '5x', '1h and a bit', ''])
    expect(() => limitsOf('optimize', { maxTime })).toThrow(invalid('not a duration'));
  const earlier = { plan: { signal: { command: 'a', metric: 'time', maximize: false } } };
  expect(() => refuseNewSignal({ signal: 'a', maximize: true }, earlier)).toThrow(invalid('--fresh'));
});

test('understands durations, and takes globs from where the command was started', () => {
  const seconds = ['45', '500ms', '90m', '1h30m', '1.5 hours', '2d'].map(
    (maxTime) => limitsOf('fix', { maxTime }).maxSeconds,
  );
  expect(seconds).toEqual([45, 0.5, 5400, 5400, 5400, 172_800]);
  expect(draftOf({ scope: ['./src/**', '!src/gen', '/repo/lib'] }, WHERE).scope).toEqual([
    'web/src/**',
    '!web/src/gen',
    'lib',
  ]);
});

const FILES = [
  'package.json',
  'score.js',
  'main.js',
  'src/app.js',
  'src/app.bench.js',
  'bench/run.py',
  'bench/data.json',
  'test/a.test.js',
];
const manifest = JSON.stringify({
  scripts: { speed: 'npm run inner', inner: 'node "./score.js"', test: 'node --test test/a.test.js' },
});

test.each([
  ['node score.js', ['**'], 'optimize', ['score.js']],
  ['node score', [], 'optimize', ['score.js']],
  ['npm run speed', ['**'], 'optimize', ['score.js', 'package.json']],
  ['sh -c "node score.js | tail -1"', ['*.js'], 'optimize', ['score.js']],
  ['python -m bench.run', ['**'], 'optimize', ['bench/run.py', 'bench/**']],
  ['node src/app.bench.js', ['src/**'], 'optimize', ['src/app.bench.js']],
  ['node src/app.js', ['src/**'], 'optimize', []],
  ['wc -c src/app.js', ['**'], 'optimize', []],
  ['wc -c < main.js', [], 'optimize', []],
  ['gzip -c main.js | node score.js', ['**'], 'optimize', ['score.js']],
  ['node main.js', ['main.js'], 'optimize', []],
  ['python bench/run.py', ['src/**', 'bench/run.py'], 'optimize', ['bench/run.py', 'bench/**']],
  ['python bench/run.py', ['bench/run.py'], 'optimize', []],
  ['npm test', ['**'], 'fix', ['test/a.test.js']],
  ['npm test', ['**'], 'feature', []],
])("the signal's own files: %s with the scope %j in %s", (command, scope, mode, own) => {
  const plan = { mode, scope, signal: { command, metric: '(\\d+)' } };
  expect(signalFiles(plan, { files: FILES, folder: '', manifest }, mode === 'feature')).toEqual(own);
});

test("the data and helpers that the signal's script names are its own, unless the scope picks them out", () => {
  const files = ['tools/run.js', 'tools/measure.js', 'data/big.json', 'data/other.json', 'config.json', 'src/perf.js'];
  const script = `import './measure'; import '../src/perf.js'; read('data/big.json'); read("config.json");`;
  const own = (scope) => inputsOf({ scope }, { files, folder: '' }, new Map([['tools/run.js', script]]));
  expect(own(['**'])).toEqual(['tools/measure.js', 'data/big.json']);
  expect(own(['data'])).toEqual(['tools/measure.js']);
});

test.each([
  ['node /repo/bench/run.py "/repo/src"', 'node ../bench/run.py "../src"'],
  ['cd /repo && /repo/main.js', 'cd .. && ../main.js'],
  ['/repo/untracked.sh /repo/../main.js /repository/main.js /other/repo/main.js', undefined],
])('a full path to committed code means the copy under test: %s', (command, wanted = command) => {
  expect(withinCheckout(command, WHERE, FILES)).toBe(wanted);
});
