import { describe, expect, test } from 'vitest';
import { covered, listed, messageOf, project } from './project.ts';

const RUNNERS = [
  {
    runner: 'vitest',
    command: 'vitest run --globals',
    ownReporter: '--reporter=junit --outputFile=own.xml',
    lines: true,
  },
  { runner: 'jest', command: 'jest --runInBand', ownReporter: '--reporters=summary', lines: true },
  { runner: 'mocha', command: 'mocha "test/*.test.js"', ownReporter: '--reporter=tap --no-warnings', lines: false },
];

const SOURCE = `// Prices.
exports.price = (amount) => {
  if (amount > 100) {
    return amount - 10;
  }

  return amount;
};
`;
const HEAD = `const assert = require('node:assert');\n`;

describe.each(RUNNERS)('$runner', ({ runner, command, ownReporter, lines }) => {
  const at = (line: number) => (lines ? `:${line}` : '');
  const load =
    runner === 'vitest' ? `import { price } from '../src/price.js';` : `const { price } = require('../src/price.js');`;
  const source = runner === 'vitest' ? SOURCE.replace('exports.price', 'export const price') : SOURCE;

  test('reports each test and coverage in one run, though the script replaces NODE_OPTIONS and the reporter', async () => {
    const { run } = project({
      'src/price.js': source,
      'src/[id]/unused.js': '// Nothing loads this.\nexports.unused = 1;\n',
      'test/price.test.js': `${HEAD}${load}
        describe('price', () => {
          it('keeps small amounts', () => assert.strictEqual(price(5), 5));
          it('rounds', () => assert.strictEqual(price(5.5), 6));
          it.skip('later', () => {});
          it('sees none of our variables', () => assert.doesNotMatch(process.env.NODE_OPTIONS + process.env.PATH, /tests-/));
        });`,
      'test/broken.test.js': `throw new Error('cannot load');`,
      'test/focused.test.js': `describe('all', () => it.skip('hidden', () => {}));`,
    });
    const result = await run(`NODE_OPTIONS=--no-deprecation ${command} ${ownReporter}`, {
      coverageOf: ['src/price.js', 'src/[id]/unused.js', 'README.md'],
    });
    expect(listed(result), result.output).toEqual([
      'failed test/broken.test.js:1',
      'failed test/price.test.js:5 price > rounds',
      `passed test/price.test.js${at(4)} price > keeps small amounts`,
      `passed test/price.test.js${at(7)} price > sees none of our variables`,
      `skipped test/focused.test.js${at(1)} all > hidden`,
      `skipped test/price.test.js${at(6)} price > later`,
    ]);
    expect(result).toMatchObject({ runners: [runner], complete: true });
    expect(result.exitCode).toBeGreaterThan(0);
    expect(messageOf(result, 'rounds')).toMatch(/5\.5.*6|6.*5\.5/s);
    expect(messageOf(result, 'rounds')).not.toMatch(/node_modules|my project/);
    expect(messageOf(result, 'test/broken.test.js')).toContain('cannot load');
    expect(covered(result)).toEqual({
      'src/price.js': { ran: [2, 3, 7], missed: [4], branches: '1/2' },
      'src/[id]/unused.js': { ran: [], missed: [2], branches: '0/0' },
    });
  });

  test('runs only the wanted files, and shows the tests that .only hides', async () => {
    const { run } = project({
      'test/a.test.js': `it.only('chosen', () => {});\nit('hidden', () => { throw new Error('red'); });`,
      'test/b.test.js': `it('other', () => { throw new Error('red'); });`,
    });
    const result = await run(command, { files: ['test/a.test.js'] });
    expect(listed(result), result.output).toEqual([
      `passed test/a.test.js${at(1)} chosen`,
      `skipped test/a.test.js${at(2)} hidden`,
    ]);
    expect(result).toMatchObject({ exitCode: 0, filtered: true, complete: true });
  });

  test('source that exits 0 is no success', async () => {
    const { run } = project({ 'test/a.test.js': `it('exits', () => process.exit(0));` });
    const result = await run(command);
    if (runner === 'vitest') return expect(listed(result)).toEqual(['failed test/a.test.js:1 exits']);
    expect(result).toMatchObject({ exitCode: 0, complete: false, tests: [] });
    expect(result.unfinished).toMatchObject([{ file: 'test/a.test.js' }]);
  });

  test('no tests is an empty list', async () => {
    const result = await project({}).run(command);
    expect(result).toMatchObject({ exitCode: 1, runners: [runner], tests: [], complete: true });
    expect(result.cannotStart).toBeUndefined();
  });
});

test('a script of several runners, wrappers and workspaces gives one list with paths from the root', async () => {
  const scripts = (test: string, name: string) => JSON.stringify({ name, scripts: { test } });
  const { run } = project({
    'package.json': JSON.stringify({ workspaces: ['packages/*'] }),
    'packages/a/package.json': scripts('cross-env NODE_OPTIONS=--no-warnings jest -i unit && mocha spec', 'a'),
    'packages/a/unit/one.test.js': `it('one', () => {});`,
    'packages/a/spec/setup.js': 'before(() => { global.ready = true; });',
    'packages/a/spec/two.js': `${HEAD}it('two', () => assert.ok(ready));`,
    'packages/b/package.json': scripts('node --test', 'b'),
    'packages/b/three.test.js': `require('node:test')('three', () => {});`,
  });
  const all = await run('npm test --workspaces');
  expect(listed(all), all.output).toEqual([
    'passed packages/a/spec/two.js two',
    'passed packages/a/unit/one.test.js:1 one',
    'passed packages/b/three.test.js:1 three',
  ]);
  expect(all.runners.sort()).toEqual(['jest', 'mocha', 'node:test']);

  const one = await run('npm test --workspaces', { files: ['packages/a/spec/two.js'] });
  expect(listed(one), one.output).toEqual(['passed packages/a/spec/two.js two']);
  expect(one).toMatchObject({ exitCode: 0, filtered: true, complete: true });
});

test('cucumber-js gives each scenario with its tags and unwritten steps', async () => {
  const { run } = project({
    'features/cart.feature': `@task:T-1
Feature: Cart
  Scenario Outline: Holds <n>
    Then <n> is small
    Examples:
      | n  |
      | 1  |
      | 50 |
  Rule: Later
    @slow
    Scenario: Pays
      Given a card
      Then nobody wrote this`,
    'features/other.feature': 'Feature: Other\n  Scenario: Unwanted\n    Then 1 is small',
    'features/steps.js': `${HEAD}const { Then } = require('@cucumber/cucumber');
      Then('{int} is small', (n) => assert.ok(n < 10, 'too big'));
      Then('a card', () => 'pending');`,
  });
  const result = await run('cucumber-js --no-strict --format summary', { files: ['features/cart.feature'] });
  expect(listed(result), result.output).toEqual([
    'failed features/cart.feature:11 Cart > Later > Pays',
    'failed features/cart.feature:8 Cart > Holds 50',
    'passed features/cart.feature:7 Cart > Holds 1',
  ]);
  expect(result).toMatchObject({ runners: ['cucumber-js'], complete: true, filtered: true });
  expect(result.tests?.at(-1)?.scenario).toEqual({
    tags: ['@task:T-1', '@slow'],
    unwritten: ['a card', 'nobody wrote this'],
  });
  expect(messageOf(result, 'Pays')).toBe('The step "a card" is pending.\nThe step "nobody wrote this" is undefined.');
  expect(messageOf(result, 'Holds 50')).toContain('too big');
});
