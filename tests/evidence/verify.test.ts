import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { DISCOUNT } from '../../bench/scoreboard/projects.mjs';
import { startCli, until } from '../support/cli.ts';
import { missingSandbox } from '../support/programs.ts';
import { commitFiles, createRepository, git, writeFiles } from '../support/repository.ts';
import { node } from './project.ts';

const command = (text) => ({ 'autobuild.yaml': JSON.stringify({ commands: { test: text } }) });
const start = (root, ...args) => startCli(root, dirname(root), ['verify', '--json', ...args]);
const verify = (root, ...args) => start(root, '--no-sandbox', ...args).ended;
const statuses = ({ json }) => Object.fromEntries(json.gates.map(({ name, status }) => [name, status]));

test('it checks uncommitted work against where the branch left main, touches nothing, and asks for tests only by type', async () => {
  const root = createRepository({ ...node.files, ...command('node --test') });
  git(root, 'checkout', '-qb', 'work');
  git(root, 'checkout', '-q', 'main');
  commitFiles(root, { 'later.txt': 'landed since\n' });
  git(root, 'checkout', '-q', 'work');
  writeFiles(root, { 'src/discount.js': node.module(DISCOUNT) });
  const state = () => [
    git(root, 'status', '--porcelain', '--ignored'),
    git(root, 'for-each-ref'),
    git(root, 'worktree', 'list'),
  ];
  const before = state();

  const plain = await verify(root);
  expect(plain).toMatchObject({ code: 0, json: { outcome: 'passed', change: { files: 1 } } });
  expect(statuses(plain)).toMatchObject({ tests: 'pass', 'new-tests': 'unknown', coverage: 'unknown' });
  const typed = await verify(root, '--type', 'feature');
  expect(typed).toMatchObject({ code: 2, json: { outcome: 'failed' } });
  expect(statuses(typed)).toMatchObject({ 'new-tests': 'fail', coverage: 'fail' });
  expect(state()).toEqual(before);
});

test('a skipped test is asked about even when it leaves coverage short', async () => {
  const source = (sign) => `exports.add = (a, b) => {\n  return a ${sign} b;\n};\n`;
  const tests = (skip) => `const test = require('node:test');
const { add } = require('./a.js');
test('loads', () => {});
test('adds', { skip: ${skip} }, () => require('node:assert').equal(add(2, 3), 5));
`;
  const root = createRepository({ 'a.js': source('+'), 'a.test.js': tests(false), ...command('node --test') });
  writeFiles(root, { 'a.js': source('-'), 'a.test.js': tests(true) });
  expect(statuses(await verify(root, '--type', 'refactor'))).toMatchObject({
    coverage: 'fail',
    'old-tests': 'question',
  });
});

test('a test file that is renamed out of the suite counts as deleted', async () => {
  const suite = "require('node:test')('is one', () => require('node:assert').equal(require('./a.js'), 1));\n";
  const root = createRepository({
    'a.js': 'module.exports = 1;\n',
    'a.test.js': suite,
    'b.test.js': "require('node:test')('runs', () => {});\n",
    ...command('node --test'),
  });
  git(root, 'mv', 'a.test.js', 'a.test.js.bak');
  writeFiles(root, { 'a.js': 'module.exports = 2;\n' });
  expect(statuses(await verify(root))['old-tests']).toBe('question');
});

test('a module that is renamed along with its test file raises no question', async () => {
  const suite = (name) => `const one = require('./${name}.js');
const assert = require('node:assert');
const test = require('node:test');
test('is one', () => assert.equal(one, 1));
`;
  const root = createRepository({
    'a.js': 'module.exports = 1;\n',
    'a.test.js': suite('a'),
    ...command('node --test'),
  });
  git(root, 'mv', 'a.js', 'one.js');
  git(root, 'mv', 'a.test.js', 'one.test.js');
  writeFiles(root, { 'one.test.js': suite('one') });
  expect(await verify(root)).toMatchObject({ code: 0, json: { outcome: 'passed' } });
});

test('settings and the task come from the base, and a change to the settings is a question', async () => {
  const task = (type) => ({ 'tasks/backlog/TASK-1.md': `---\nid: TASK-1\ntask_type: ${type}\n---\nDo it.\n` });
  const root = createRepository({ 'a.js': 'good();\n', ...command('grep good a.js'), ...task('feature') });
  git(root, 'checkout', '-qb', 'work');
  const settingsOnly = commitFiles(root, command('true'));
  commitFiles(root, { 'a.js': 'good(1);\n', ...task('chore') });
  expect(await verify(root, settingsOnly)).toMatchObject({ code: 4, json: { outcome: 'questioned' } });
  expect(statuses(await verify(root, '--task', 'TASK-1'))['new-tests']).toBe('fail');
  commitFiles(root, { 'a.js': 'bad();\n' });
  expect(statuses(await verify(root, 'work')).tests).toBe('fail');
});

test('an empty diff and a shallow clone say what to run, and no test run at all is a failure', async () => {
  const root = createRepository({ 'a.js': '1;\n' });
  expect(await verify(root)).toMatchObject({ code: 3, json: { message: expect.stringContaining('--base HEAD~1') } });
  git(root, 'checkout', '-qb', 'work');
  commitFiles(root, { 'a.js': '2;\n' });
  expect(await verify(root)).toMatchObject({ code: 2, json: { outcome: 'failed' } });

  git(dirname(root), 'clone', '-q', '--depth=1', '--no-single-branch', `file://${root}`, 'shallow');
  // The clone takes `work` for the default branch, so with no --base its diff is empty.
  for (const args of [['--base', 'origin/main'], []]) {
    const shallow = await verify(join(dirname(root), 'shallow'), ...args);
    expect(shallow).toMatchObject({ code: 3, json: { message: expect.stringContaining('git fetch --unshallow') } });
  }
});

test('Ctrl-C ends it with 130', async () => {
  const root = createRepository({ 'a.js': '1;\n', ...command('touch "$HOME/started"; sleep 100') });
  writeFiles(root, { 'a.js': '2;\n' });
  const { child, ended } = start(root, '--no-sandbox');
  await until(() => existsSync(join(dirname(root), 'started')));
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ code: 130, json: { outcome: 'interrupted' } });
});

test.skipIf(missingSandbox())("the project's commands run in the sandbox", async () => {
  const root = createRepository({ 'a.js': '1;\n' });
  commitFiles(root, command(`touch '${root}/escaped'; true`));
  writeFiles(root, { 'a.js': '2;\n' });
  expect((await start(root).ended).code).toBe(0);
  expect(existsSync(join(root, 'escaped'))).toBe(false);
});
