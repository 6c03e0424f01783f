import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptedProject } from '../support/cli.ts';

const task = (id, dependencies) => ({
  id,
  title: `Do ${id}`,
  description: 'As it says.',
  criteria: [`${id} works`],
  dependencies,
});

test('a plan waits out a rate limit, goes back when it is invalid, and begins with a test runner', async () => {
  const project = scriptedProject({
    files: { 'README.md': '# Empty\n' },
    data: { bad: [task('a', ['b']), task('b', ['a'])], good: [task('a', []), task('b', ['a'])] },
    script: (_request, { nth, data }) =>
      nth === 1
        ? { error: { kind: 'rate_limit', message: 'Later.', retryAfterSeconds: 1 } }
        : {
            output: { name: 'Carts', testRunner: 'node:test', tasks: nth === 2 ? data.bad : data.good },
            costUsd: 0.25,
          },
  });
  const { code, json, text } = await project.run('plan', 'shopping carts', '--no-sandbox', '--json');
  expect(code, text).toBe(0);
  expect(project.calls()[2].prompt).toContain('a -> b -> a');
  expect(json).toMatchObject({
    id: expect.stringMatching(/^FEAT-/),
    file: `.guardkit/features/${json.id}.yaml`,
    costUsd: 0.5,
  });
  expect(json.tasks.map(({ title, wave, taskType }) => [title, wave, taskType])).toEqual([
    ['Set up a test runner', 1, 'scaffolding'],
    ['Do a', 2, 'feature'],
    ['Do b', 3, 'feature'],
  ]);
  expect(project.read(json.tasks[0].file)).toContain('node:test');
  expect(readdirSync(join(project.root, '.guardkit/runs', json.run, 'calls'))).toContain('plan_2.prompt.md');

  // The runner that the first task adds is found for the next, whose failing test then counts.
  project.rescript(({ role, prompt }, { done }) => {
    if (role !== 'player') return undefined;
    const passing = "require('node:test')('runs', () => {});\n";
    if (/^# TASK-\w+-001/m.test(prompt))
      return done({ 'package.json': '{ "scripts": { "test": "node --test" } }\n', 'test/first.test.js': passing });
    return done(
      { 'test/a.test.js': passing.replace('{}', "{ throw new Error('red'); }") },
      { status: prompt.includes('Failed: tests') ? 'blocked' : 'done' },
    );
  });
  const built = await project.run('feature', json.id, '--no-sandbox', '--json');
  expect(
    built.json.items.map(({ outcome }) => outcome),
    built.text,
  ).toEqual(['approved', 'blocked', 'skipped']);
});

test('slips that can mean only one thing cost no second call', async () => {
  const project = scriptedProject({
    files: { 'test/a.test.js': '' },
    data: [task('a', ['a']), task('a', ['a'])],
    script: (_request, { data }) => ({ output: { name: 'Twins', tasks: data } }),
  });
  const { json } = await project.run('plan', 'twins', '--no-sandbox', '--json');
  expect([json.agentCalls, json.tasks.map(({ dependencies }) => dependencies)]).toEqual([1, [[], []]]);
});

test('a planner that never gives a usable plan has nothing written', async () => {
  const project = scriptedProject({
    files: { 'README.md': '# Empty\n' },
    script: () => ({ output: { name: 'None', tasks: [] } }),
  });
  const { code, json } = await project.run('plan', 'anything', '--no-sandbox', '--json');
  expect([code, json.outcome, project.calls().length]).toEqual([2, 'error', 3]);
  expect(['tasks', '.guardkit/features'].filter((folder) => existsSync(join(project.root, folder)))).toEqual([]);
});
