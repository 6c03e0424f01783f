import { expect, test } from 'vitest';
import { nodeTest, SMALL_PROJECT } from '../support/cli.ts';
import { killUntilDone, repeatedCalls } from '../support/kills.ts';
import { commitFiles } from '../support/repository.ts';
import { BY_COST, loopArgs, loopProject, MEASURED, statuses, work } from './project.ts';

const SUITE = ['--signal', 'node --test'];
const sign = (negative, zero) => ({
  'src/sign.js': `export function sign(value) {\n  if (value === 0) return ${zero};\n  return value < 0 ? ${negative} : 1;\n}\n`,
});
const NEGATIVE = { 'test/negative.test.js': nodeTest('negative', 'sign', 'assert.equal(subject.sign(-2), -1)') };
const ZERO = { 'test/zero.test.js': nodeTest('zero', 'sign', 'assert.equal(subject.sign(0), 0)') };

/** Kills the run once, at the `at`th entry of its journal, and resumes it. */
async function runWithKill(project, args, at) {
  const result = await killUntilDone(project, args, (kills) => ({ at: kills ? 10_000 : at }));
  expect(result, result.text).toMatchObject({ code: 0, kills: 1, json: { outcome: 'done' } });
  expect(repeatedCalls(project.journal(result.json.id))).toEqual([]);
  return result;
}

test('fix keeps what makes more tests pass, until green', async () => {
  const project = loopProject({ ...SMALL_PROJECT, ...sign(2, 2), ...NEGATIVE, ...ZERO }, [
    { ...sign(3, 2), 'test/zero.test.js': nodeTest('zero', 'sign', 'assert.equal(subject.sign(0), 2)') },
    sign(-1, 2),
    sign(-1, 0),
  ]);
  const result = await runWithKill(
    project,
    loopArgs('fix', ['bend a test', 'negatives'], ...SUITE, '--scope', '**'),
    30,
  );

  expect(result.json.items.map(({ status, metric }) => `${status} ${metric}`)).toEqual([
    'discard null',
    'keep 2',
    'keep 3',
  ]);
  expect(project.subjects(result.json.branch)).toEqual([
    'fix(src): negatives',
    'fix(src): Make the remaining failing tests pass',
  ]);
});

test('fix wants a failing test first when the suite starts green, and the suite replaces a useless proposal', async () => {
  const survey = { signal: 'no-such-program' };
  const project = loopProject({ ...SMALL_PROJECT, ...sign(-1, 2) }, [sign(-1, 0), ZERO, sign(-1, 0)], { survey });
  const result = await project.run(...loopArgs('fix', ['no test', 'zero']));

  expect(result.code).toBe(0);
  expect(project.asked('planner').map(({ purpose }) => purpose)).toEqual(['survey', 'rethink']);
  expect(statuses(result)).toEqual(['discard', 'keep', 'keep']);
  expect(project.subjects(result.json.branch)).toEqual(['test(src): zero', 'fix(src): zero']);
});

test('feature builds one slice an iteration, each with tests that were red first', async () => {
  const slice = (name, body) => ({ [`src/${name}.js`]: `export const ${name} = (value) => ${body};\n` });
  const tested = (name, result) => ({
    [`test/${name}.test.js`]: nodeTest(name, name, `assert.equal(subject.${name}(4), ${result})`),
  });
  const project = loopProject(SMALL_PROJECT, [
    { ...slice('half', 'value / 2'), ...tested('half', 2) },
    [slice('square', 'value * value'), tested('square', 16)],
  ]);
  const result = await runWithKill(project, loopArgs('feature', ['halve', 'square'], ...SUITE), 36);

  expect(project.subjects(result.json.branch)).toEqual(['feat(src): halve', 'feat(src): square']);
  expect(project.asked('player').at(-1)).toMatchObject({
    turn: 2,
    purpose: 'fix',
    prompt: expect.stringContaining('no test did'),
  });
});

test('debug bisects, lets the signal decide a hypothesis, and throws the instrumentation away', async () => {
  const instrumented = (files) => ({ 'src/sign.js': `console.log('probe');\n${files['src/sign.js']}` });
  const turns = [instrumented(sign(-1, 2)), instrumented(sign(-1, 0)), { ...sign(-1, 0), ...ZERO }];
  const project = loopProject({ ...SMALL_PROJECT, ...sign(-1, 0) }, turns);
  const commit = (files, message) => commitFiles(project.root, files, message);
  const good = commit({ 'README.md': 'One' });
  commit({ 'README.md': 'Two' });
  const culprit = commit(sign(-1, 2), 'Tidy sign');
  commit({ 'repro.sh': '#!/bin/sh\ngrep probe src/sign.js\ngrep -q "return 0" src/sign.js\n' });
  const args = loopArgs('debug', ['negatives are wrong', 'zero is wrong', 'never reached'], '--signal', './repro.sh');
  const result = await runWithKill(project, args.with(2, `It worked at ${good.slice(0, 8)}.`), 10);

  expect(statuses(result)).toEqual(['refuted', 'confirmed', 'keep']);
  expect(project.asked('diagnoser').map(({ prompt }) => prompt)).toEqual([expect.stringContaining('probe')]);
  expect(project.subjects(result.json.branch)).toEqual(['fix(src): Fix the cause: zero is wrong']);
  expect(project.git('diff', 'main', result.json.branch)).not.toContain('probe');
  for (const line of [
    'Cause: zero is wrong',
    `First bad commit: ${culprit} Tidy sign`,
    `Regression test: commit ${result.json.commit}`,
  ])
    expect(result.stderr).toContain(line);
});

test('debug takes a first regression test in a project that had none, and skips commits it cannot test', async () => {
  const files = { 'package.json': '{ "type": "module" }', ...sign(-1, 0) };
  const project = loopProject(files, [sign(-1, 0), { ...sign(-1, 0), ...ZERO }], {}, {});
  const commit = (files) => commitFiles(project.root, files);
  const good = commit({ 'README.md': 'One' });
  commit(sign(-1, 'NaN'));
  const bad = commit(sign(-1, 2));
  const signal = 'grep -q NaN src/sign.js && exit 125; grep -q "return 0" src/sign.js';
  const result = await project.run(...loopArgs('debug', ['zero is wrong'], '--signal', signal, '--good', good));

  expect(statuses(result)).toEqual(['confirmed', 'keep']);
  expect(result.stderr).toMatch(new RegExp(`First bad commit: ${bad} .*1 commit before it that could not be tested`));
});

test('ab-test names the approved winner, drops the losers and leaves a branch that the person uses alone', async () => {
  const project = loopProject(
    MEASURED,
    [-5, 0, -9].map((cost) => ({ 'src/work.js': work(cost) })),
    { review: { 3: ['No.', 'No.'] } },
  );
  project.git('branch', 'ab/lru');
  const result = await runWithKill(
    project,
    loopArgs('ab-test', ['lru: evict the oldest', 'Ring buffer', 'cheat'], ...BY_COST),
    45,
  );

  expect(result.json.items.map(({ status, metric }) => `${status} ${metric}`)).toEqual([
    'scored -5',
    'scored 0',
    'discard -9',
  ]);
  expect(result.json).toMatchObject({ branch: 'ab/lru-2', commit: project.git('rev-parse', 'ab/lru-2') });
  expect(project.branches('ab')).toEqual(['ab/lru', 'ab/lru-2']);
  expect(project.git('rev-parse', 'ab/lru')).toBe(project.git('rev-parse', 'main'));
  expect(project.git('for-each-ref', '--contains', result.json.items[1].commit)).toContain('refs/autobuild/');
  expect(result.stderr).toMatch(/ab\/lru-2 +-5 +\+105\.0% +winner\n.*ab\/ring-buffer +0 +\+100\.0% +drop/);

  project.git('switch', '--quiet', 'ab/lru-2');
  project.rescript(({ role }, { done, data }) =>
    role === 'player' ? done({ 'src/work.js': data.turns[0]['src/work.js'].replace('-5', '-7') }) : undefined,
  );
  const later = await project.run(...loopArgs('ab-test', ['late'], '--resume'));
  expect(later.json.branch).toBe('ab/late');
  expect(project.git('rev-parse', 'HEAD')).toBe(result.json.commit);
});

test('prototype leaves a branch for each variant that runs, with no review', async () => {
  const demo = (code) => ({ 'src/demo.sh': `echo variant\nexit ${code}\n` });
  const project = loopProject({ 'README.md': 'Empty' }, [demo(0), demo(1)], {}, {});
  const result = await runWithKill(
    project,
    loopArgs('prototype', ['tabs', 'wizard'], '--signal', 'sh src/demo.sh'),
    22,
  );

  expect(statuses(result)).toEqual(['keep', 'crash']);
  expect(project.branches('proto')).toEqual(['proto/tabs']);
  expect(project.asked('coach')).toEqual([]);
  expect(result.stderr).toContain('git switch proto/tabs && sh src/demo.sh');
  project.git('switch', 'proto/tabs');
  expect(project.read('src/demo.sh')).toContain('exit 0');
});
