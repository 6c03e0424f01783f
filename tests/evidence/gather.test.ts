import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BROKEN_LABEL, TOTAL, WRONG_DISCOUNT } from '../../bench/scoreboard/projects.mjs';
import { knownBaseline } from '../../src/evidence/baseline.ts';
import { describeSuite, measureBase } from '../../src/evidence/gather.ts';
import { writeFiles } from '../support/repository.ts';
import { node, project } from './project.ts';

const DATA = { 'data.txt': 'one\n' };
const LOGS = 'echo ran >> "$OUTSIDE/log"';
const NODE_TEST = { commands: { test: 'node --test' } };

test('one measurement of the base serves every caller and later runs, and a checked commit serves as a base', async () => {
  const { newRun, commit, logged, base } = await project(DATA, { commands: { test: LOGS } });
  const [first, second] = [commit({ 'data.txt': 'two\n' }), commit({ 'data.txt': 'three\n' })];
  const run = newRun();
  expect(await describeSuite(run.context, base)).toEqual({ commands: { test: LOGS } });

  const [, evidence] = await Promise.all([run.measure(), run.check(first), run.measure()]);
  expect(logged()).toBe(2);
  expect(evidence.gate.tests).toMatchObject({ status: 'pass', message: expect.stringContaining('much weaker') });

  const later = newRun();
  await later.measure();
  expect((await later.check(first)).gates).toEqual(evidence.gates);
  expect(logged()).toBe(2);
  await later.check(second, { base: first });
  expect(logged()).toBe(3);
  expect((await describeSuite(later.context, base)).seconds).toBeGreaterThan(0);
});

test('a machine that is broken stops the run, and the cache hides neither its mending nor its breaking', async () => {
  const { newRun, commit, outside } = await project(DATA, { commands: { test: '"$OUTSIDE/runner"' } });
  const [first, second] = [commit({ 'data.txt': 'two\n' }), commit({ 'data.txt': 'three\n' })];
  const fault = { kind: 'environment', message: expect.stringContaining('Install its test runner') };
  const run = newRun();
  await expect(run.measure()).rejects.toMatchObject(fault);
  await expect(run.check(first)).rejects.toMatchObject(fault);
  expect((await run.check(first, { strict: true })).gate.tests.status).toBe('fail');

  writeFiles(outside, { runner: '#!/bin/sh\n' });
  expect((await run.check(first)).gate.tests.status).toBe('pass');
  writeFiles(outside, { runner: '#!/bin/sh\nexit 1\n' });
  await expect(newRun().check(second)).rejects.toThrow('now fail there too');
  writeFiles(outside, { runner: null });
  await expect(newRun().check(second)).rejects.toMatchObject(fault);
});

test("setup that fails on the base is the machine's fault, and on the commit alone the change's", async () => {
  const commands = { setup: 'grep one data.txt', test: 'true' };
  const working = await project(DATA, { commands });
  const { gate } = await working.newRun().check(working.commit({ 'data.txt': 'two\n' }));
  expect([gate.setup.status, gate.tests.status]).toEqual(['fail', 'unknown']);
  const broken = await project({ 'data.txt': 'two\n' }, { commands });
  await expect(broken.newRun().measure()).rejects.toThrow('commands.setup');
});

test('with no test command, only work that needs tests is stopped', async () => {
  const { newRun, commit } = await project({ 'a.js': '1;\n' });
  const run = newRun();
  expect((await run.check(commit({ 'a.css': 'a {}\n' }), { type: 'feature' })).gate.tests.status).toBe('unknown');
  const code = commit({ 'a.js': '2;\n' });
  await expect(run.check(code)).rejects.toThrow('Set commands.test');
  expect((await run.check(code, { type: 'scaffolding' })).gate.tests.status).toBe('unknown');
});

test('a base with no project yet is not measured, and the first change must make the commands work', async () => {
  const { newRun, commit } = await project({ 'README.md': '# New\n' }, { commands: { test: './run-tests' } });
  const run = newRun();
  expect(await run.measure()).toEqual({ notices: [] });
  expect((await run.check(commit({ 'a.js': '1;\n' }))).gate.tests.status).toBe('fail');
});

test('lint, types and build count only what is new, and one that cannot start is unknown', async () => {
  const commands = {
    test: 'true',
    lint: '! grep -Hn bad data.txt',
    typecheck: 'no-such-checker',
    build: '! grep -q worse data.txt',
  };
  const { newRun, commit } = await project({ 'data.txt': 'bad\n' }, { commands });
  const run = newRun();
  expect((await run.measure()).notices).toEqual([
    expect.stringContaining('cannot start'),
    expect.stringContaining('Only new problems'),
  ]);
  const moved = await run.check(commit({ 'data.txt': 'fine\nbad\n' }));
  expect([moved.gate.lint.status, moved.gate.types.status, moved.gate.build.status]).toEqual([
    'pass',
    'unknown',
    'pass',
  ]);
  const { gate } = await run.check(commit({ 'data.txt': 'bad\nbad and worse\n' }));
  expect(gate.lint).toMatchObject({ status: 'fail', findings: [{ text: 'data.txt:2:bad and worse' }] });
  expect(gate.build.status).toBe('fail');
});

test('a red test is named once and never counts; a new failure is named, with an id that lasts, and ends the check', async () => {
  const red = node.suite('shout', 'text', node.test('was red', 'assert.fail()'));
  const { newRun, commit, base } = await project({ ...node.files, 'test/text.test.js': red }, NODE_TEST);
  const run = newRun();
  expect((await describeSuite(run.context, base)).oneFile).toBe('node --test <file>');
  expect((await run.measure()).notices).toEqual([expect.stringContaining('was red (test/text.test.js:5)')]);
  const first = await run.check(commit({ ...node.discount, 'src/price.js': node.module(TOTAL, BROKEN_LABEL) }), {
    type: 'feature',
  });
  const second = await run.check(commit({ 'test/price.test.js': `\n\n${node.files['test/price.test.js']}` }));

  expect(first.gate.tests.findings).toEqual([
    {
      id: second.gate.tests.findings[0].id,
      text: expect.stringMatching(/^labels cents \(test\/price.test.js:\d+\)\n.*\$1250/),
    },
  ]);
  expect(Object.keys(first.gate)).toEqual(['change', 'credentials', 'tests']);
  expect(first.tests).toMatchObject({ passed: 2, failed: 2 });
  expect(JSON.parse(await run.context.blobs.get(first.tests.added))).toMatchObject([
    { name: ['takes a percentage off'] },
  ]);
});

test('with a slow suite, changed and last-failed files run first, and the whole suite runs once they pass', async () => {
  const { newRun, commit, base } = await project(node.files, NODE_TEST);
  const run = newRun();
  await run.measure();
  (await knownBaseline(run.context.workspace, base)).test.seconds = 60;

  const previous = await run.check(commit({ 'src/price.js': node.module(TOTAL, BROKEN_LABEL) }));
  expect(previous.tests).toMatchObject({ passed: 2, failed: 1 });
  const again = await run.check(commit({ 'data.txt': '' }), { previous });
  expect(again.tests).toMatchObject({ passed: 1, failed: 1 });
  expect(again.gate.tests.message).toContain('The rest of the suite runs once these pass');

  const wrong = { ...node.files, ...node.discount, 'src/discount.js': node.module(WRONG_DISCOUNT) };
  expect((await run.check(commit(wrong))).tests).toMatchObject({ passed: 0, failed: 1 });
  expect((await run.check(commit(node.discount), { moved: true })).tests).toMatchObject({ passed: 4, failed: 0 });
});

test('in a package of a workspace, the packages that depend on it are tested too', async () => {
  const member = (name, dependencies, test) => ({
    [`packages/${name}/package.json`]: JSON.stringify({ name, dependencies, scripts: { test } }),
  });
  const files = {
    'package.json': '{ "workspaces": ["packages/*"] }',
    ...member('a', {}, 'true'),
    ...member('b', { a: '*' }, undefined),
    ...member('c', { b: '*' }, 'test ! -e ../a/bad.txt'),
    ...member('unrelated', {}, 'false'),
  };
  const { newRun, commit } = await project(files, { commands: { setup: '' } }, 'packages/a');
  const run = newRun();
  expect(await run.measure()).toEqual({ notices: [] });
  expect((await run.check(commit({ 'packages/a/bad.txt': '' }))).gate.tests.status).toBe('fail');
});

test('of a hidden test, only its name is seen or kept', async () => {
  const { newRun, commit, outside } = await project(node.files, { ...NODE_TEST, hidden_tests: '../hidden' });
  const hidden = (expected) =>
    writeFiles(outside, {
      'hidden/test/hidden.test.js': node.suite(
        'shout',
        'text',
        node.test('is loud', node.equal("shout('sesame')", expected)),
      ),
    });
  const change = commit({ 'data.txt': 'new\n' });
  hidden("'SESAME!'");
  expect((await newRun().check(change)).gate['hidden-tests'].status).toBe('pass');

  hidden("'SESAME?'");
  const evidence = await newRun().check(change);
  expect(evidence.gate['hidden-tests']).toMatchObject({
    status: 'fail',
    findings: [{ text: 'is loud (test/hidden.test.js)' }],
  });
  const blobs = join(outside, 'run-2/blobs');
  const kept = readdirSync(blobs).map((name) => readFileSync(join(blobs, name), 'utf8'));
  expect(JSON.stringify([evidence, kept])).not.toMatch(/sesame/i);
});

test("one caller's abort does not end another's measurement", async () => {
  const { newRun, logged, outside, base } = await project(DATA, {
    commands: { test: `${LOGS}; test -e "$OUTSIDE/go" || sleep 100` },
  });
  const abort = new AbortController();
  const run = newRun(abort.signal);
  const first = run.measure();
  await expect.poll(logged, { timeout: 30_000 }).toBe(1);
  const second = measureBase({ ...run.context, signal: new AbortController().signal }, base);
  writeFiles(outside, { go: '' });
  abort.abort(new Error('stopped'));
  await Promise.allSettled([first]);
  expect(await second).toEqual({ notices: [] });
});
