import { appendFileSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { QUICK_TESTS, until } from '../support/cli.ts';
import { writeFiles } from '../support/repository.ts';
import { honest, TASK, TASK_FILE, taskProject, WORK } from './fixture.ts';

const DIRECT = { [TASK_FILE]: TASK.replace('chore', 'chore\nimplementation_mode: direct') };
const liar = ({ role }, { done, data }) => (role === 'player' ? done(data.bad) : undefined);
const slowFirstPlayer = async ({ role }, { done, write, data, nth, sleep }) => {
  if (role !== 'player') return undefined;
  if (nth > 1) return done(data.good);
  write({ 'begun.txt': 'half done\n' });
  await sleep(600_000);
};

test('Ctrl-C ends the agent; without a terminal the run asks for --resume or --fresh; partial work is kept', async () => {
  const project = taskProject({ script: slowFirstPlayer });
  const { child, ended } = project.startTask();
  await until(() => existsSync(join(project.worktree, 'begun.txt')));

  const second = await project.task('--resume');
  expect([second.code, second.json.message]).toEqual([2, expect.stringContaining('already running')]);
  expect((await project.run('status', 'TASK-001', '--json')).json.outcome).toBe('running');

  child.kill('SIGINT');
  const interrupted = await ended;
  expect([interrupted.code, interrupted.json.outcome]).toEqual([130, 'interrupted']);
  expect(() => process.kill(project.calls()[0].pid, 0)).toThrow();

  const asked = await project.task();
  expect([asked.code, asked.json.message]).toEqual([3, expect.stringMatching(/--resume.*--fresh/)]);
  expect((await project.task('--resume')).json).toMatchObject({ outcome: 'approved', turns: 1 });
  expect(project.calls()[1].prompt).toContain('interrupted');
  expect(project.changed()).toContain('begun.txt');
});

test('steer reaches the next prompts, stop ends the run resumably, and a note on an ended run reopens it', async () => {
  const project = taskProject({ script: slowFirstPlayer });
  const { ended } = project.startTask('--max-turns', '1');
  await until(() => project.calls().length === 1);
  await project.run('steer', 'TASK-001', 'Use plain functions.');
  expect((await project.run('stop', 'TASK-001', '--json')).json.outcome).toBe('interrupted');
  expect((await ended).code).toBe(130);
  await project.task('--resume');
  for (const { prompt, criteria } of project.calls().slice(1)) {
    expect(prompt).toContain('Use plain functions.');
    expect(criteria).toHaveLength(2);
  }

  await project.run('steer', 'TASK-001', 'It handles negatives');
  expect((await project.task('--resume')).json).toMatchObject({ outcome: 'approved', turns: 2 });
  expect(project.steps().slice(-2)).toEqual(['implement 2', 'review 2']);
  expect(project.calls().at(-1).criteria.at(-1)).toEqual({ id: 'AC-3', text: 'It handles negatives' });
  expect((await project.task('--resume')).json).toMatchObject({ outcome: 'approved', turns: 2, agentCalls: 5 });
});

test("resume takes up the person's edits to the worktree, the task and the configuration, and checks again", async () => {
  const project = taskProject({ script: liar, files: DIRECT });
  expect((await project.task('--max-turns', '1')).json.outcome).toBe('max_turns');

  writeFiles(project.worktree, WORK.good);
  const mended = await project.task('--resume');
  expect(mended.json).toMatchObject({ outcome: 'approved', turns: 1, agentCalls: 2 });
  expect(mended.stderr).toContain('the worktree changed');

  appendFileSync(join(project.root, TASK_FILE), '- [ ] It is exported\n');
  expect((await project.task('--resume')).stderr).toContain('the task changed');
  expect(project.calls().at(-1).criteria).toHaveLength(3);

  project.configure({ ...QUICK_TESTS, protect: ['src/**'] });
  const refused = await project.task('--resume');
  expect(refused.stderr).toContain('autobuild.yaml changed');
  expect(refused.json).toMatchObject({ outcome: 'max_turns', agentCalls: 3 });
});

test('more turns on resume go on from the last, and fewer forget none', async () => {
  const project = taskProject({ script: liar, files: DIRECT });
  await project.task('--max-turns', '2');
  expect((await project.task('--resume', '--max-turns', '1')).json).toMatchObject({ outcome: 'max_turns', turns: 2 });
  project.rescript(honest);
  expect((await project.task('--resume', '--max-turns', '4')).json).toMatchObject({ outcome: 'approved', turns: 3 });
  expect(project.steps()).toEqual(['implement 1', 'implement 2', 'implement 3', 'review 3']);
});

test('a stalled task that is given a stronger player hands over to it at once, even when resumed from its worktree', async () => {
  const project = taskProject({
    files: DIRECT,
    script: ({ role, model }, { done, data }) =>
      role === 'player' ? done(model === 'strong' ? data.good : {}) : undefined,
  });
  expect((await project.task()).json.outcome).toBe('stalled');
  const { command } = project;
  project.configure({ ...QUICK_TESTS, agents: { default: { command }, escalate: { command, model: 'strong' } } });
  const resumed = await project.start(['task', 'TASK-001', '--json', '--no-sandbox', '--resume'], {
    cwd: project.worktree,
  }).ended;
  expect(resumed.json).toMatchObject({ outcome: 'approved', turns: 4 });
});

test('--fresh and worktree cleanup leave all earlier work reachable', async () => {
  const project = taskProject();
  const reachable = (text) => project.git('log', '--all', '--format=%H', `-S${text}`) !== '';
  const first = await project.task();
  writeFiles(project.worktree, { 'mine.txt': 'before fresh\n' });
  project.rescript(({ role }, { done }) => (role === 'player' ? done({ 'other.md': 'another way\n' }) : undefined));

  expect((await project.task('--fresh')).json).toMatchObject({ outcome: 'approved', agentCalls: 2 });
  expect(project.changed()).toEqual(['other.md']);
  expect(project.git('for-each-ref', '--contains', first.json.commit)).not.toBe('');
  expect(reachable('before fresh')).toBe(true);
  expect((await project.run('status', 'TASK-001', '--verbose')).stdout).toMatch(/path: .*TASK-001[\s\S]*other\.md/);

  writeFiles(project.worktree, { 'mine.txt': 'before cleanup\n' });
  expect((await project.run('worktree', 'cleanup', 'TASK-001')).code).toBe(0);
  expect(existsSync(project.worktree)).toBe(false);
  expect(reachable('before cleanup')).toBe(true);
});

test('a torn journal and a deleted worktree lose nothing', async () => {
  const project = taskProject();
  await project.task('--budget', '0.01');
  appendFileSync(join(project.root, '.guardkit/runs/TASK-001/journal.jsonl'), '{"type":"step.fini');
  rmSync(project.worktree, { recursive: true });
  expect((await project.task('--resume', '--budget', '1')).json).toMatchObject({ outcome: 'approved', agentCalls: 2 });
  expect(project.changed()).toEqual(['src/double.js', 'test/double.test.js']);
});
