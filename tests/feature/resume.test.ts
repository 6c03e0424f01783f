import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { repeatedCalls } from '../support/kills.ts';
import { commitFiles } from '../support/repository.ts';
import { FEATURE_FILE, featureFiles, featureProject, outcomes, taskFile } from './project.ts';

const statuses = (project) =>
  Object.fromEntries(parse(project.read(FEATURE_FILE)).tasks.map(({ id, status }) => [id, status]));

test('a kill between the branch moving and the journal saying so lands nothing twice', async () => {
  const project = featureProject({ tasks: { A: [], B: [] } });
  const env = { NODE_OPTIONS: `--import=${new URL('kill-in-landing.mjs', import.meta.url).href}` };
  const killed = await project.start(['feature', 'FEAT-1', '--no-sandbox'], { env }).ended;
  expect([killed.code, project.landed().length]).toEqual([null, 1]);
  expect(JSON.stringify(project.journal('FEAT-1'))).not.toContain('item.landed');
  const [first] = project.landed();

  expect((await project.feature()).code).toBe(3);
  const result = await project.feature('--resume');
  expect(result.code, result.text).toBe(0);
  expect(project.landed()).toEqual(first === 'A' ? ['A', 'B'] : ['B', 'A']);
  expect(repeatedCalls(project.journal('FEAT-1'))).toEqual([]);
  expect(statuses(project)).toEqual({ A: 'completed', B: 'completed' });
  expect(project.worktrees()).toEqual(['FEAT-1']);
});

test('a failure skips its dependent and keeps that work, and a resume redoes nothing', async () => {
  const project = featureProject({
    tasks: { A: [], B: ['A'], C: [] },
    script: async ({ role, item, turn }, { done, feedback, fs, sleep, folder }) => {
      if (role === 'player') return done({ [`${item}.txt`]: `turn ${turn}\n` });
      fs.writeFileSync(`${folder}/${item}-reviewed`, '');
      while (item === 'A' && !fs.existsSync(`${folder}/B-reviewed`)) await sleep(20);
      return item === 'A' && turn === 1 ? feedback('Again.') : undefined;
    },
  });
  const failed = await project.feature('--max-turns', '1');
  expect([failed.code, failed.json.outcome]).toEqual([2, 'max_turns']);
  expect(outcomes(failed)).toEqual({ A: 'max_turns', B: 'skipped', C: 'approved' });
  expect(statuses(project)).toEqual({ A: 'failed', B: 'skipped', C: 'completed' });
  expect(project.git('show', 'autobuild/FEAT-1.B:B.txt')).toBe('turn 1');

  const refused = await project.run('complete', 'FEAT-1');
  expect([refused.code, refused.text]).toEqual([2, expect.stringContaining('--force')]);

  const before = project.calls().length;
  const result = await project.feature('--resume', '--max-turns', '2');
  expect(result.code, result.text).toBe(0);
  expect(
    project
      .calls()
      .slice(before)
      .map(({ item, role }) => `${item} ${role}`),
  ).toEqual(['A player', 'A coach']);
  expect(project.landed()).toEqual(['C', 'A', 'B']);
});

test('--task one at a time, a manual task done by hand, a task gained and a note all go onto one branch', async () => {
  const project = featureProject({ tasks: { A: [], B: ['A'], M: { implementation_mode: 'manual' }, C: ['M'] } });
  const early = await project.feature('--task', 'B');
  expect([early.code, early.json.message]).toEqual([
    3,
    expect.stringContaining('B depends on A, which has not landed'),
  ]);
  expect(project.calls()).toEqual([]);

  const one = await project.feature('--task', 'A');
  expect([one.code, outcomes(one).A, outcomes(one).B]).toEqual([0, 'approved', 'pending']);
  expect((await project.feature('--task', 'B')).code).toBe(0);
  expect(project.landed()).toEqual(['A', 'B']);

  const held = await project.feature();
  expect(held.code).toBe(2);
  expect(held.json).toMatchObject({ outcome: 'blocked', message: 'Left for you to do: M. Held back: C.' });
  expect(statuses(project)).toMatchObject({ M: 'pending', C: 'skipped' });

  commitFiles(join(project.root, '.guardkit/worktrees/FEAT-1'), { 'by-hand.txt': 'mine\n' });
  const text = project.read(FEATURE_FILE).replace(/(id: M\n +status: )pending/, '$1completed');
  project.write({
    [FEATURE_FILE]: text.replace('tasks:\n', 'tasks:\n  - id: NEW\n'),
    'tasks/backlog/NEW.md': taskFile('NEW'),
  });
  await project.run('steer', 'FEAT-1', 'Also say goodbye.');
  const result = await project.feature('--resume', '--max-parallel', '1');
  expect(result.code, result.text).toBe(0);
  expect(project.landed().sort()).toEqual(['A', 'B', 'C', 'FEAT-1-NOTE-1', 'NEW']);
  expect(project.onBranch('by-hand.txt')).toBe('mine');
  expect(project.plays('FEAT-1-NOTE-1')[0].criteria).toEqual([{ id: 'AC-1', text: 'Also say goodbye.' }]);
  expect(project.plays('A')).toHaveLength(1);
});

test('--dry-run draws the graph, every problem is named at once, and neither changes anything', async () => {
  const project = featureProject({
    tasks: { A: [], B: ['A'] },
    feature: { orchestration: { recommended_parallel: 2 } },
  });
  const drawn = await project.feature('--dry-run');
  expect(drawn.json).toMatchObject({ id: 'FEAT-1', maxParallel: 2, waves: [['A'], ['B']] });
  expect(drawn.stderr).toContain('Wave 2\n  └─ B  Do B  ◄─ A');
  expect(project.git('status', '--porcelain', '-uall', '--ignored')).toBe('?? autobuild.yaml');

  project.write({ ...featureFiles({ A: ['B'], B: ['A'], C: ['NOPE'], D: [] }), 'tasks/backlog/D.md': null });
  const { code, json } = await project.feature();
  expect(code).toBe(3);
  for (const problem of ['A -> B -> A', 'NOPE', 'task file of D']) expect(json.message).toContain(problem);
  expect([project.calls(), existsSync(join(project.root, '.guardkit/runs'))]).toEqual([[], false]);
});
