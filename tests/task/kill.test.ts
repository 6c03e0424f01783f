import { expect, test } from 'vitest';
import { killUntilDone, repeatedCalls, seededKills } from '../support/kills.ts';
import { TASK, TASK_FILE, taskProject } from './fixture.ts';

const ARGS = ['task', 'TASK-001', '--json', '--no-pre-loop', '--no-sandbox'];
const STEPS = ['implement 1', 'fix 1', 'review 1', 'implement 2', 'review 2'];

const script = ({ role, purpose, turn }, { done, feedback, data }) => {
  if (role === 'coach') return turn === 1 ? feedback('Document it.') : undefined;
  if (turn === 2) return done({ 'DOUBLE.md': 'It doubles.\n' });
  return done(purpose === 'implement' ? data.bad : data.good);
};

async function expectSameAsUnkilled(project, result) {
  const unkilled = taskProject({ script });
  await unkilled.task();
  const tree = ({ git }) => git('rev-parse', 'autobuild/TASK-001^{tree}');
  expect(result.json).toMatchObject({ outcome: 'approved', turns: 2 });
  expect(tree(project)).toBe(tree(unkilled));
  expect(repeatedCalls(project.journal('TASK-001'))).toEqual([]);
  expect(result.json.costUsd).toBeGreaterThanOrEqual(0.05);
}

test('killed at every step boundary, a run makes each agent call once', { timeout: 300_000 }, async () => {
  const project = taskProject({ script });
  // Each invocation gets one point further than the last, until something is recorded that it need not do again.
  let [at, recorded] = [0, 0];
  const result = await killUntilDone(project, ARGS, () => {
    const now = project
      .journal('TASK-001')
      .filter(({ type }) => type === 'step.finished' || type === 'step.progressed').length;
    [at, recorded] = [now > recorded ? 4 : at + 1, now];
    return { at };
  });
  expect(result.kills).toBeGreaterThan(20);
  expect([...new Set(project.steps())]).toEqual(STEPS);
  await expectSameAsUnkilled(project, result);
});

test('killed at seeded moments inside steps, a run ends with the same tree', { timeout: 300_000 }, async () => {
  const project = taskProject({ script });
  const result = await killUntilDone(project, ARGS, seededKills(1, { most: 14, longestDelayMs: 150 }));
  expect(result.kills).toBeGreaterThan(2);
  await expectSameAsUnkilled(project, result);
});

test('turns and spending add up over kills, and a run that never succeeds stops', async () => {
  const project = taskProject({
    files: { [TASK_FILE]: TASK.replace('chore', 'chore\nimplementation_mode: direct') },
    script: (_, { done }) => done(),
  });
  const result = await killUntilDone(project, [...ARGS, '--max-turns', '2'], () => ({ at: 12 }));
  expect(result.kills).toBeGreaterThan(1);
  expect(result.json).toMatchObject({ outcome: 'max_turns', turns: 2, costUsd: 0.02 });
});
