import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callProblems, endOf, lostWork } from '../support/kill-checks.mjs';
import { temporaryFolder } from '../support/repository.ts';
import { smallProject } from '../support/small-project.mjs';

// The same for a task is in tests/task/resume.test.ts.
test.each([
  ['feature', '0.02', ['A approved 2', 'B approved 1', 'C approved 1'], 'src/A.txt', 'A, turn 2'],
  ['build', '0.03', ['B1 approved 2', 'B2 approved 1'], 'routes/B1.js', 'let count'],
  ['loop', '0.04', ['EXP-1 keep', 'EXP-2 discard', 'EXP-3 keep'], 'src/cost.txt', '60'],
])('a %s with a torn journal and no worktrees goes on to its end', async (kind, budget, items, file, text) => {
  const project = smallProject(kind, temporaryFolder());
  const stopped = await project.run(['--budget', budget]);
  expect(stopped.json.outcome, stopped.stderr).toBe('budget');
  const worktrees = join(project.root, '.guardkit/worktrees');
  expect(readdirSync(worktrees).length).toBeGreaterThan(1);
  rmSync(worktrees, { recursive: true });
  // People who delete a worktree may or may not tell git.
  if (kind !== 'build') project.git('worktree', 'prune');
  appendFileSync(project.journalFile(), '{"type":"step.finished","key":"torn');

  expect((await project.cli(['status', stopped.json.id])).json).toEqual(stopped.json);
  const result = await project.run(['--resume', '--budget', '1']);
  expect(endOf(project, result), result.stderr).toMatchObject({ code: 0, items, answers: project.calls().length });
  expect([...callProblems(project), ...lostWork(project)]).toEqual([]);
  expect(project.git('-C', result.json.worktree, 'show', `HEAD:${file}`)).toContain(text);
  expect(project.git('-C', result.json.worktree, 'status', '--porcelain')).toBe('');
});
