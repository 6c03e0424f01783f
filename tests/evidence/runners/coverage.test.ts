import { cpSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/repository.ts';
import { covered, listed, project } from './project.ts';

const PRICE = `// Prices.
exports.price = (amount) => {
  if (amount > 100) {
    return amount - 10;
  }

  return amount;
};
`;
const PRICE_COVERAGE = { ran: [2, 3, 7], missed: [4], branches: '1/2' };
const testOf = (path: string, amount = 5) =>
  `require('node:test')('price', () => { require('${path}').price(${amount}); });`;

const TYPED = `// Prices.
interface Order {
  amount: number;
}
export type Price = number;
export function price({ amount }: Order): Price {
  if (amount > 100) {
    return amount - 10;
  }
  return amount > 0 ? amount : 0;
}
`;
const TYPED_TEST = `import { test } from 'node:test';
import { price } from './price.js';
type Unused = 1;
test('price', () => { price({ amount: 5 }); });`;
const TYPED_COVERAGE = { ran: [7, 10], missed: [8], branches: '2/4' };

test('node:test: adds up files and the processes that tests start, however the source is saved', async () => {
  const { run } = project({
    'src/price.js': PRICE,
    'src/windows.mjs': `\uFEFF${PRICE.replace('exports.price', 'export const price').replaceAll('\n', '\r\n')}`,
    'src/cli.js': '#!/usr/bin/env node\nif (process.argv[2])\n  console.log(1);\n',
    'src/unused.tsx': 'type A = 1;\n\nexport const view = <p />;\n',
    'test/small.js': testOf('../src/price.js'),
    'test/large.js': testOf('../src/price.js', 500),
    'test/module.mjs': `import { price } from '../src/windows.mjs'; price(5);`,
    'test/cli.js': `require('node:child_process').execFileSync(process.execPath, ['src/cli.js']);`,
  });
  const coverageOf = ['src/price.js', 'src/windows.mjs', 'src/cli.js', 'src/unused.tsx', 'src/deleted.js', 'main.rb'];
  expect(covered(await run('node --test test/*', { coverageOf }))).toEqual({
    'src/price.js': { ran: [2, 3, 4, 7], missed: [], branches: '2/2' },
    'src/windows.mjs': PRICE_COVERAGE,
    'src/cli.js': { ran: [2], missed: [3], branches: '1/2' },
    'src/unused.tsx': { ran: [], missed: [3], branches: '0/0' },
  });
});

test.each([
  ['c8 --check-coverage --lines=70 node --test', /price\.js +\| +75 /],
  ['node --test --experimental-test-coverage', /price\.js +\| +75\.00 /],
  ['nyc --check-coverage --lines=70 mocha spec.js', /price\.js +\| +75 /],
])("leaves the project's own coverage as it is: %s", async (command, ownReport) => {
  const { run } = project({
    'price.js': PRICE,
    'a.test.js': testOf('./price.js'),
    'spec.js': `it('price', () => { require('./price.js').price(5); });`,
  });
  const result = await run(command, { coverageOf: ['price.js'] });
  expect(result.output).toMatch(ownReport);
  expect(result).toMatchObject({ exitCode: 0, tests: [{ status: 'passed' }] });
  expect(covered(result)).toEqual({ 'price.js': PRICE_COVERAGE });
});

test('TypeScript under tsx is measured and reported by its own lines', async () => {
  const { run } = project({ 'price.ts': TYPED, 'price.test.ts': TYPED_TEST });
  const result = await run('tsx --test price.test.ts', { coverageOf: ['price.ts'] });
  expect(listed(result), result.output).toEqual(['passed price.test.ts:4 price']);
  expect(covered(result)).toEqual({ 'price.ts': TYPED_COVERAGE });
});

test('a build is traced back through its source maps, and without them is not called uncovered', async () => {
  const { run } = project({ 'src/price.ts': TYPED, 'src/price.test.ts': TYPED_TEST });
  const request = { coverageOf: ['src/price.ts'], files: ['src/price.test.ts'] };
  const command = (flag: string) =>
    `rm -rf dist; esbuild src/*.ts --format=cjs --outdir=dist ${flag} && node --test dist/*.test.js`;
  const mapped = await run(command('--sourcemap'), request);
  expect(listed(mapped), mapped.output).toEqual(['passed src/price.test.ts:4 price']);
  expect(covered(mapped)).toEqual({ 'src/price.ts': TYPED_COVERAGE });

  const unmapped = await run(command(''), request);
  expect(listed(unmapped)).toEqual(['passed src/price.test.ts price']);
  expect(unmapped.coverage).toEqual({ unavailable: expect.stringContaining('source maps') });
});

test('thresholds apply exactly when they would without us', async () => {
  const { run } = project({
    'package.json': JSON.stringify({ jest: { coverageThreshold: { global: { lines: 100 } } } }),
    'vitest.config.mjs': 'export default { test: { globals: true, coverage: { thresholds: { lines: 100 } } } };',
    'price.js': PRICE,
    'a.test.js': `it('price', () => { require('./price.js').price(5); });`,
  });
  const request = { coverageOf: ['price.js'] };
  expect(await run('c8 --100 mocha a.test.js', { files: ['a.test.js'] })).toMatchObject({ exitCode: 0 });
  expect(await run('jest -i && vitest run', request)).toMatchObject({ exitCode: 0 });
  const own = await run('jest -i --coverage', request);
  expect(own.exitCode).toBe(1);
  expect(covered(own)).toEqual({ 'price.js': PRICE_COVERAGE });
});

test("vitest's own coverage is read as it is, thresholds and all", async () => {
  const { run } = project({
    'price.ts': TYPED,
    'a.test.ts': `import { price } from './price.ts'; it('price', () => { price({ amount: 5 }); });`,
  });
  const result = await run('vitest run --globals --coverage --coverage.thresholds.lines=100', {
    coverageOf: ['price.ts'],
  });
  expect(result).toMatchObject({ exitCode: 1, tests: [{ status: 'passed' }] });
  expect(covered(result)).toEqual({ 'price.ts': TYPED_COVERAGE });
});

test('jest does not rewrite the code that it measures for us', async () => {
  const { run } = project({
    'price.js': PRICE,
    'a.test.js': `it('travels as text', () => { const { price } = require('./price.js'); price(5); eval(String(price))(5); });`,
  });
  const result = await run('jest -i', { coverageOf: ['price.js'] });
  expect(result.exitCode, result.output).toBe(0);
  expect(covered(result)).toEqual({ 'price.js': PRICE_COVERAGE });
});

test('vitest without a provider still runs, and names what to install', async () => {
  const { root, run } = project({ 'price.js': PRICE, 'a.test.js': `it('a', () => {});` });
  // A copy of vitest, beside a provider that cannot be found.
  cpSync(realpathSync(join(root, '../node_modules/vitest')), join(root, 'node_modules/vitest'), { recursive: true });
  for (const provider of ['v8', 'istanbul'])
    writeFiles(root, { [`node_modules/@vitest/coverage-${provider}/package.json`]: '{"exports":{}}' });
  const result = await run('node node_modules/vitest/vitest.mjs run --globals', { coverageOf: ['price.js'] });
  expect(listed(result), result.output).toEqual(['passed a.test.js:1 a']);
  expect(result.coverage).toEqual({
    unavailable: expect.stringContaining('npm install --save-dev @vitest/coverage-v8@4'),
  });
});
