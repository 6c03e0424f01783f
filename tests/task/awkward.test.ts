import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { QUICK_TESTS, until } from '../support/cli.ts';
import { commitFiles, git } from '../support/repository.ts';
import { taskProject } from './fixture.ts';

test("a branch of the user's, or hidden tests that are not there, are found before the design is paid for", async () => {
  const project = taskProject({ config: { hidden_tests: '../nowhere' } });
  const design = () => project.run('task', 'TASK-001', '--json', '--no-sandbox');
  expect(await design()).toMatchObject({ code: 3, json: { message: expect.stringContaining('hidden_tests') } });

  project.configure(QUICK_TESTS);
  project.git('branch', 'autobuild/TASK-001', project.git('commit-tree', '-m', 'Mine', 'HEAD^{tree}'));
  expect(await design()).toMatchObject({ code: 3, json: { message: expect.stringContaining('git branch -m') } });
  expect(project.calls()).toEqual([]);
  expect(existsSync(join(project.root, '.guardkit/runs/TASK-001/journal.jsonl'))).toBe(false);
});

test('a sentence is resumed by the id that was printed, and a player with malformed notes is still blocked', async () => {
  const project = taskProject({ script: (_, { done }) => done({}, { status: 'blocked', notes: { odd: true } }) });
  const { json } = await project.run('task', 'Add a doubling function', '--json', '--no-sandbox');
  expect(json).toMatchObject({ outcome: 'blocked', agentCalls: 1 });
  const again = await project.run('task', json.id, '--resume', '--json', '--no-sandbox');
  expect(again.json).toMatchObject({ id: json.id, outcome: 'blocked', agentCalls: 2 });
});

test.skipIf(process.platform !== 'linux')('a signal before the run has begun still prints one result', async () => {
  const project = taskProject();
  const started = join(project.folder, 'started');
  writeFileSync(join(project.folder, 'bwrap'), `#!/bin/sh\n: > '${started}'; sleep 60\n`, { mode: 0o755 });
  const env = { PATH: `${project.folder}:${process.env.PATH}` };
  const { child, ended } = project.start(['task', 'TASK-001', '--json'], { env });
  await until(() => existsSync(started));
  child.kill('SIGTERM');
  expect(await ended).toMatchObject({ code: 143, json: { id: 'TASK-001', outcome: 'interrupted' } });
});

test('a note that comes during the last agent call is not lost', async () => {
  const project = taskProject({
    script: async ({ role }, { done, data, fs, folder, sleep }) => {
      if (role === 'player') return done(data.good);
      while (!fs.existsSync(`${folder}/go`)) await sleep(20);
    },
  });
  const { ended } = project.startTask();
  await until(() => project.calls().length === 2);
  await project.run('steer', 'TASK-001', 'It handles negatives');
  writeFileSync(join(project.agentFolder, 'go'), '');
  expect((await ended).stderr).toContain('Your note came after the last agent call');

  expect((await project.task('--resume')).json).toMatchObject({ outcome: 'approved', turns: 2 });
  expect(project.calls().at(-1).criteria.at(-1).text).toBe('It handles negatives');
});

test("started in src/, a task runs the project's own tests; started in its worktree, status finds the run", async () => {
  const project = taskProject();
  const from = (cwd, ...args) => project.start([...args, '--json'], { cwd }).ended;
  const { json } = await from(join(project.root, 'src'), 'task', 'TASK-001', '--no-pre-loop', '--no-sandbox');
  expect(json.outcome).toBe('approved');
  expect(project.changed()).toEqual(['src/double.js', 'test/double.test.js']);
  expect((await from(join(project.worktree, 'src'), 'status', 'TASK-001')).json).toEqual(json);
});

test("what comes with the person's rebase is the base, and not the task's work", async () => {
  const project = taskProject();
  await project.task();
  const moved = commitFiles(project.root, { 'theirs.md': 'Written meanwhile\n' });
  git(project.worktree, 'rebase', 'main');

  const { json, stderr } = await project.task('--resume', '--base', 'main');
  expect(json).toMatchObject({ outcome: 'approved', turns: 1 });
  expect(project.git('rev-parse', 'autobuild/TASK-001^')).toBe(moved);
  expect(project.calls().at(-1).prompt).not.toContain('Written meanwhile');
  expect(stderr).toContain('--base main has no effect');
});
