import fc from 'fast-check';
import { expect, test } from 'vitest';
import { medianOfThree, pairedRule, seeded, simulate } from '../../bench/loop-simulation.mjs';
import * as statistics from '../../src/workflows/loop/statistics.ts';

const { compare, leadersOf, seenEnough } = statistics;
const RULE = { maximize: false, maxPairs: 30 };
const noisy = (...samples) => ({ samples, exact: false, simpler: false });
const exactly = (...values) => ({ samples: values.map((value) => [value]), exact: true, simpler: false });

test.each([
  ['steady noise', 30, { noise: 0.1 }],
  ['a machine that speeds up', 30, { noise: 0.1, drift: -0.01 }],
  ['drift that outweighs the noise', 30, { noise: 0.01, drift: 0.03 }],
  ['a coarse clock, which makes ties', 30, { noise: 0.1, tick: 20 }],
  ['the short rule for slow signals', 7, { noise: 0.1, drift: -0.01 }],
])('keeps at most 3 in 100 changes that do nothing: %s', (_name, maxPairs, conditions) => {
  const { kept } = simulate(pairedRule(statistics, maxPairs), { ...conditions, gain: 0, trials: 3000 });
  expect(kept).toBeLessThanOrEqual(3);
});

test('keeps at least 90% of 10% gains at 10% noise, where a median of three keeps half of all no-ops', () => {
  expect(simulate(pairedRule(statistics, 30), { noise: 0.1, gain: 0.1, trials: 1000 }).kept).toBeGreaterThanOrEqual(90);
  expect(simulate(medianOfThree, { noise: 0.1, gain: 0, trials: 1000 }).kept).toBeGreaterThan(45);
});

test('beyond the exact test, sixty pairs still tell a small gain from none', () => {
  const shifted = (shift) =>
    noisy(
      Array(60).fill(0),
      Array.from({ length: 60 }, (_, index) => index - 29.5 - shift),
    );
  const verdicts = [0, 3, 8, -8].map((shift) => compare(shifted(shift), { ...RULE, maxPairs: 60 }).verdict);
  expect(verdicts).toEqual(['same', 'same', 'better', 'worse']);
});

test('ten pairs keep at a rank sum of 50, and not at 49', () => {
  const losing = (ranks) =>
    noisy(
      Array(10).fill(0),
      Array.from({ length: 10 }, (_, index) => (ranks.includes(index + 1) ? 1 : -1) * (index + 1)),
    );
  expect(compare(losing([5]), RULE).verdict).toBe('better');
  expect(compare(losing([6]), RULE).verdict).toBe('same');
  expect([[5], [6], [8, 10, 9, 1]].map((ranks) => seenEnough('gain', losing(ranks), RULE))).toEqual([
    true,
    false,
    true,
  ]);
});

test('the interval of a gain holds the true gain about 19 times in 20', () => {
  const random = seeded(7);
  const sample = (cost) => Array.from({ length: 30 }, () => cost * (0.8 + 0.4 * random()));
  const intervals = Array.from({ length: 500 }, () => compare(noisy(sample(100), sample(80)), RULE).interval);
  const covered = intervals.filter(([low, high]) => low <= 0.2 && high >= 0.2).length / intervals.length;
  expect(covered).toBeGreaterThan(0.92);
  expect(covered).toBeLessThan(0.985);
});

test('an exact metric is compared directly, whatever its sign', () => {
  const values = fc.integer({ min: -5, max: 5 });
  fc.assert(
    fc.property(values, values, fc.boolean(), (before, after, maximize) => {
      const { verdict, gain } = compare(exactly(before, after), { ...RULE, maximize });
      const change = maximize ? after - before : before - after;
      expect(verdict).toBe(change > 0 ? 'better' : change < 0 ? 'worse' : 'same');
      if (before === 0) expect(gain).toBeUndefined();
      else expect(gain).toBeCloseTo(change / Math.abs(before));
    }),
    { seed: 1 },
  );
});

test('candidates that cannot be told apart share the lead, and the base is no candidate', () => {
  expect(leadersOf(exactly(1, 7, 5, 5), RULE)).toEqual([2, 3]);
  expect(leadersOf(exactly(9, 7, 5, 5), { ...RULE, maximize: true })).toEqual([1]);
  const wobbling = (centre, phase) => Array.from({ length: 10 }, (_, round) => centre + ((round + phase) % 2));
  expect(leadersOf(noisy(wobbling(9, 0), wobbling(5, 0), wobbling(5.1, 1), wobbling(8, 0)), RULE)).toEqual([1, 2]);
});
