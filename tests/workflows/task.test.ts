import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runTask } from '../../src/workflows/task.ts';
import { APPROVAL, failing, ITEM, simulate } from './simulation.ts';

const run = (steps, limits = {}, more = {}) =>
  runTask(steps, {
    id: 'T',
    base: 'base',
    revisions: {},
    item: { ...ITEM, limits: { ...ITEM.limits, ...limits }, ...more },
  });

const often = (usual, ...others) =>
  fc.oneof({ weight: 6, arbitrary: fc.constant(usual) }, ...others.map((other) => fc.constant(other)));
const criterion = (id) =>
  often(
    [{ id, met: true, evidence: [{ kind: 'test', ref: 'works' }] }],
    [],
    [{ id, met: false, evidence: [] }],
    [{ id, met: true, evidence: [] }],
  );
const verdicts = fc.record({
  decision: often('approve', 'feedback', 'blocked'),
  summary: fc.constant(''),
  criteria: fc.tuple(criterion('AC-1'), criterion('AC-2')).map((entries) => entries.flat()),
  answers: often([{ id: 'Q-1', justified: true }], [], [{ id: 'Q-1', justified: false }]),
  issues: often([], ...['critical', 'important', 'minor'].map((severity) => [{ severity, message: 'Hm.' }])),
  scores: often(
    [{ name: 'architecture', value: 60 }],
    [],
    [{ name: 'architecture', value: 59 }],
    [{ name: 'architecture', value: 101 }],
  ),
});

test('a task is approved exactly when no gate failed and nothing in the verdict stands against it', async () => {
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(verdicts, fc.constantFrom('pass', 'fail', 'question', 'unknown'), async (verdict, status) => {
      const { steps, of } = simulate({
        gates: () => [{ name: 'gate', status, message: 'Found.' }],
        verdict: () => verdict,
      });
      const { outcome } = await run(steps, { maxTurns: 1 });
      const deserved =
        status !== 'fail' &&
        verdict.decision === 'approve' &&
        verdict.criteria.filter(({ met, evidence }) => met && evidence.length).length === 2 &&
        (status !== 'question' || verdict.answers[0]?.justified === true) &&
        verdict.issues.every(({ severity }) => severity === 'minor') &&
        verdict.scores[0]?.value === 60;
      outcomes.add(outcome);
      expect(outcome === 'approved').toBe(deserved);
      expect(of('review').length).toBe(status === 'fail' ? 0 : outcome === 'error' ? 3 : 1);
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect([...outcomes].sort()).toEqual(['approved', 'blocked', 'error', 'max_turns']);
});

test('whatever the agents do, the loop ends within its limits and no key is used twice', async () => {
  await fc.assert(
    fc.asyncProperty(fc.infiniteStream(fc.nat(9)), fc.integer({ min: 1, max: 6 }), async (dice, maxTurns) => {
      const roll = () => dice.next().value;
      const { steps, asked, of } = simulate({
        play: ({ commit }) => (roll() === 0 ? { status: 'broken', commit } : {}),
        gates: () => (roll() < 6 ? failing(`test ${roll()}`) : []),
        verdict: () => [APPROVAL, { ...APPROVAL, criteria: [] }, { ...APPROVAL, decision: 'feedback' }][roll() % 3],
      });
      await run(steps, { maxTurns });
      expect(new Set(asked.map(({ key }) => key)).size).toBe(asked.length);
      expect(Math.max(...of('play').map(({ turn }) => turn))).toBeLessThanOrEqual(maxTurns);
      expect(of('check').length).toBeLessThanOrEqual(maxTurns * 4);
    }),
    { seed: 2, numRuns: 300 },
  );
});

test('fixes continue the conversation, and each turn starts a new one', async () => {
  const { steps, of } = simulate({ gates: ({ turn }) => failing(`test ${turn}`) });
  await run(steps, { maxTurns: 2, maxFixes: 1 });
  const plays = of('play');
  expect(plays.map(({ conversation }) => conversation)).toEqual([undefined, plays[0].key, undefined, plays[2].key]);
});

test('the same complaint three turns running stalls, whatever its timings, and shrinking failures go on', async () => {
  const issues = (turn) => [{ severity: 'important', message: `It hung for ${turn * 7.5}ms at 10:0${turn}:00` }];
  const same = simulate({ verdict: ({ turn }) => ({ ...APPROVAL, issues: issues(turn) }) });
  expect((await run(same.steps)).outcome).toBe('stalled');
  expect(same.of('play')).toHaveLength(3);

  const shrinking = simulate({ gates: ({ turn }) => (turn < 5 ? failing(...'abcd'.slice(turn - 1)) : []) });
  expect((await run(shrinking.steps, { maxFixes: 0 })).outcome).toBe('approved');
});

test('a stronger player takes over once before a stall is declared', async () => {
  const { steps, of } = simulate({ gates: () => failing('a') });
  expect((await run(steps, { maxFixes: 0, maxTurns: 9, escalate: true })).outcome).toBe('stalled');
  expect(of('play').map(({ escalated }) => escalated === true)).toEqual([false, false, false, true]);
});

test('a planner that gives no usable design does not hold the task back, and a plan turned down does', async () => {
  const useless = simulate({ design: () => ({ problems: ['No output.'] }) });
  expect((await run(useless.steps, {}, { designFirst: true })).outcome).toBe('approved');

  const refused = simulate({
    design: () => ({ value: { plan: '', files: [], assumptions: [] } }),
    settleDesign: () => null,
  });
  expect((await run(refused.steps, {}, { designFirst: true })).outcome).toBe('blocked');
  expect(refused.of('play')).toEqual([]);
});
