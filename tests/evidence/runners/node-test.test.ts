import { expect, test } from 'vitest';
import { listed, messageOf, project } from './project.ts';

const HEAD = `const { test, describe, after } = require('node:test'); const assert = require('node:assert');\n`;

test('reports each test through npm, beside the reporter that the script names', async () => {
  const { run } = project({
    'package.json': JSON.stringify({ scripts: { test: 'echo first && node --test --test-reporter=spec' } }),
    'test/sum.test.js': `${HEAD}describe('sum', () => {
      test('adds', () => {});
      test('carries', () => assert.strictEqual(1 + 1, 3, 'wrong sum'));
      test.todo('later', () => assert.fail());
      test.skip('never', () => {});
    });
    describe('unbuilt', () => { throw new Error('no fixture'); });`,
    'test/broken.test.js': `${HEAD}require('./absent.js');`,
    'test/bare.test.js': `require('node:assert').ok(true);`,
    'test/helper.js': 'exports.value = 1;',
  });
  const result = await run('npm test');
  expect(listed(result)).toEqual([
    'failed test/broken.test.js:2',
    'failed test/sum.test.js:4 sum > carries',
    'failed test/sum.test.js:8 unbuilt',
    'passed test/bare.test.js test/bare.test.js',
    'passed test/sum.test.js:3 sum > adds',
    'skipped test/sum.test.js:5 sum > later',
    'skipped test/sum.test.js:6 sum > never',
  ]);
  expect(result).toMatchObject({ exitCode: 1, runners: ['node:test'], complete: true, filtered: false });
  expect(result.output).toContain('✔ adds');
  expect(messageOf(result, 'carries')).toMatch(
    /^wrong sum\n.*Expected: 3\nActual: 2\n\s+at .*test\/sum.test.js:4:\d+\)$/s,
  );
  expect(messageOf(result, 'test/broken.test.js')).toContain("Cannot find module './absent.js'");
});

test('a file that exits early has not passed, unless all its tests were over', async () => {
  const { run } = project({
    'load.test.js': `${HEAD}process.exit(0); test('never', () => assert.fail());`,
    'midway.test.js': `${HEAD}test('first', () => {}); test('exits', () => process.exit(0));`,
    'over.test.js': `${HEAD}test('done', () => { setTimeout(() => process.exit(0), 300); });`,
  });
  const result = await run('node --test');
  expect(result).toMatchObject({ exitCode: 0, complete: false });
  expect(listed(result)).toEqual(['passed midway.test.js:2 first', 'passed over.test.js:2 done']);
  expect(result.unfinished).toHaveLength(2);
  expect(result.unfinished).toContainEqual({ file: 'load.test.js', name: [] });
  expect(result.unfinished).toContainEqual({ file: 'midway.test.js', name: ['exits'] });
});

test('a suite with no tests is an empty list', async () => {
  const result = await project({}).run('node --test');
  expect(result).toMatchObject({ tests: [], complete: true, runners: ['node:test'] });
  expect(result.cannotStart).toBeUndefined();
});

test('names the test that was running when time ran out', async () => {
  const { run } = project({
    'a.test.js': `${HEAD}describe('queue', () => test('drains', () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)));`,
  });
  expect(await run('node --test', { timeoutMs: 5000 })).toMatchObject({
    timedOut: true,
    complete: false,
    unfinished: [{ file: 'a.test.js', name: ['queue', 'drains'] }],
  });
});

test('tests see the environment that the script made, and runners that they start add nothing', async () => {
  const { run } = project(
    {
      'fixture.js': `${HEAD}test('inner', () => assert.fail());`,
      'a.test.js': `${HEAD}test('outer', () => {
      assert.equal(process.env.NODE_OPTIONS, '--no-warnings');
      assert.equal(process.env.PATH, process.env.FIRST_PATH);
      assert.equal(process.env.VITEST, undefined);
      const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
      assert.equal(require('node:child_process').spawnSync('node', ['--test', 'fixture.js'], { env }).status, 1);
    });`,
    },
    { NODE_TEST_CONTEXT: 'child-v8', PATH: process.env.PATH, FIRST_PATH: process.env.PATH },
  );
  const result = await run(
    'NODE_OPTIONS=--no-warnings node --test a.test.js && NODE_OPTIONS=--no-warnings node a.test.js',
  );
  expect(listed(result), result.output).toEqual(['passed a.test.js:2 outer', 'passed a.test.js:2 outer']);
  expect(result.complete).toBe(true);
});

test('runs only the wanted files among those of the command, and skips linters', async () => {
  const failing = `${HEAD}test('fails', () => assert.fail());`;
  const { run } = project({
    'node_modules/eslint/bin/eslint.js': 'process.exit(9);',
    'test/a.js': failing,
    'test/b.js': `${HEAD}test('b', () => {});`,
    'test/c.js': failing,
    'other/d.js': failing,
  });
  const filtered = await run('node node_modules/eslint/bin/eslint.js . && node --test test/*.js', {
    files: ['test/b.js', 'other/d.js'],
  });
  expect(listed(filtered)).toEqual(['passed test/b.js:2 b']);
  expect(filtered).toMatchObject({ exitCode: 0, filtered: true, complete: true });
  expect(filtered.output).not.toContain('c.js');
});
