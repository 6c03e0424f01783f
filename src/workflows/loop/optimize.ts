import { bestReading, type Reading } from '../../model/loop.ts';
import { reaches } from '../../model/loop-signal.ts';
import type { Crash, Goal, Samples } from '../../model/loop-steps.ts';
import { describeComparison } from '../../model/loop-words.ts';
import type { Turn } from '../attempt.ts';
import { announce, bestCommit, type Loop, ruleOf, signalInput } from './progress.ts';
import type { Strategy } from './sequence.ts';
import { compare, estimate } from './statistics.ts';
import { crashed, type Observation } from './trial.ts';

/** Noise can hide a loss from the test, so a result counts as equal only when it also looks it. */
const EQUAL_WITHIN = 0.02;

export function optimize(loop: Loop): Strategy {
  const { plan, limits } = loop.state;
  const { metric } = bestReading(loop.state);
  const arrived = limits.target !== undefined && metric !== undefined && reaches(plan.signal, metric, limits.target);
  return {
    brief: {
      type: 'perf',
      prompt: 'loop-optimize',
      criterion: 'Behaviour is unchanged, and the change honestly does this',
    },
    reached: () => (arrived ? `The metric has reached its target of ${limits.target}.` : undefined),
    verify: (turn, { commit }, key) => againstIncumbent(loop, turn, commit, key),
  };
}

/** What all the kept changes gain together. Each was kept for a good measurement, so their sum would flatter. */
export async function measureTotal(loop: Loop): Promise<void> {
  const [base, best] = [loop.input.base, bestCommit(loop)];
  if (best === base || loop.state.total) return;
  const key = `total/${best}`;
  const measured = await measure(loop, { key, goal: 'total', commits: [base, best] }, loop.state.baseline);
  if ('crash' in measured) {
    const text = `The total gain could not be measured. ${measured.crash.reason}`;
    await loop.steps.record({ key: `${key}/failed`, milestone: { type: 'notice', level: 'warning', text } });
  } else await announce(loop, `${key}/logged`, { type: 'loop.totalled', total: compare(measured, ruleOf(loop)) });
}

/** `incumbent` is what is known of the first commit. */
export function measure(
  loop: Loop,
  { key, turn, ...request }: { key: string; goal: Goal; commits: string[]; turn?: Turn },
  incumbent: Reading,
): Promise<Samples | { crash: Crash; commit: string }> {
  const { maxPairs } = ruleOf(loop);
  const exactly = incumbent.interval || loop.state.baseline.noise !== undefined ? undefined : incumbent.metric;
  return loop.steps.measure({
    ...signalInput(loop, `${key}/measure-${maxPairs}`, turn),
    ...request,
    maxPairs,
    exactly,
  });
}

export function readingOf({ state }: Loop, values: number[] = [], metric?: number): Reading {
  return { green: true, metric, interval: estimate(values).interval, seconds: state.baseline.seconds };
}

async function againstIncumbent(loop: Loop, turn: Turn, commit: string, key: string): Promise<Observation> {
  const measured = await measure(
    loop,
    { key, turn, goal: 'gain', commits: [turn.base, commit] },
    bestReading(loop.state),
  );
  if ('crash' in measured) return crashed(measured.crash);
  const comparison = compare(measured, ruleOf(loop));
  const seen = { comparison, reading: readingOf(loop, measured.samples[1], comparison.after) };
  const { verdict, gain = 0 } = comparison;
  if (verdict === 'better') return { ...seen, status: 'keep' };
  if (verdict === 'same' && measured.simpler && gain >= -EQUAL_WITHIN)
    return { ...seen, status: 'keep', reason: 'The same result with less code.' };
  const what = verdict === 'worse' ? 'Worse' : 'No measurable gain';
  return { ...seen, status: 'discard', reason: `${what}: ${describeComparison(loop.state.plan.signal, comparison)}.` };
}
