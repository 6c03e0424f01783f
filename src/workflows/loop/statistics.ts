import signedRankCdf from '@stdlib/stats-base-dists-signrank-cdf';
import { cumulativeStdNormalProbability, median, sampleStandardDeviation } from 'simple-statistics';
import type { Comparison, Interval } from '../../model/loop.ts';
import { FEWEST_PAIRS } from '../../model/loop-signal.ts';
import type { Goal, Samples } from '../../model/loop-steps.ts';

/** One-sided, at each look. Three looks keep about 2.3% of changes that do nothing. */
const ALPHA = 0.01;
const LOOKS = 3;
const FIRST_LOOK = 10;
/** Beyond this many pairs the exact distribution is slow, and the normal one is as good. */
const EXACT_PAIRS = 50;
const Z_95 = 1.96;

export interface Rule {
  maximize: boolean;
  maxPairs: number;
}

/** Whether the rounds so far settle the question. It is asked after each round, and looks only a few times. */
export function seenEnough(goal: Goal, measured: Samples, rule: Rule): boolean {
  const [before = [], after = []] = measured.samples;
  const rounds = before.length;
  if (rounds >= rule.maxPairs) return true;
  if (goal === 'total') return false;
  if (goal === 'winner') return isLook(rounds, rule) && leadersOf(measured, rule).length === 1;
  const gains = gainsOf(before, after, rule);
  // So few pairs keep nothing but straight wins.
  if (rule.maxPairs <= FEWEST_PAIRS) return !measured.simpler && gains.some((gain) => gain <= 0);
  if (!isLook(rounds, rule)) return false;
  // Less code is kept unless it is slower, so only a clear loss ends that early.
  return (
    wins(gains, rule) ||
    (measured.simpler
      ? wins(
          gains.map((gain) => -gain),
          rule,
        )
      : chanceOf(gains) >= 0.5)
  );
}

/** The commit at index `after` against the one at `before`. */
export function compare({ samples, exact }: Samples, rule: Rule, [from, to]: [number, number] = [0, 1]): Comparison {
  const [first = [], second = []] = [samples[from], samples[to]];
  const [before, after] = [median(first), median(second)];
  const gains = gainsOf(first, second, rule);
  const { value, interval } = estimate(gains);
  const sign = rule.maximize ? 1 : -1;
  const asShare = allPositive(first, second)
    ? (gain: number): number => sign * Math.expm1(sign * gain)
    : before !== 0 && ((gain: number): number => gain / Math.abs(before));
  const better = exact ? value > 0 : wins(gains, rule);
  const worse = !better && (interval?.[1] ?? value) < 0;
  return {
    verdict: better ? 'better' : worse ? 'worse' : 'same',
    before,
    after,
    pairs: exact ? 0 : gains.length,
    // Adding 0 turns -0 into 0.
    ...(asShare && { gain: asShare(value) + 0, interval: interval && [asShare(interval[0]), asShare(interval[1])] }),
  };
}

/** The best candidate's index, then those of all that it does not clearly beat. The incumbent, at 0, is no candidate. */
export function leadersOf(measured: Samples, rule: Rule, among?: number[]): number[] {
  const score = measured.samples.map((values) => median(values) * (rule.maximize ? -1 : 1));
  const candidates = among ?? [...score.keys()].slice(1);
  const [best, ...others] = candidates.toSorted((one, other) => (score[one] ?? 0) - (score[other] ?? 0));
  if (best === undefined) return [];
  return [best, ...others.filter((other) => compare(measured, rule, [other, best]).verdict !== 'better')];
}

/** Hodges and Lehmann's estimate of the centre, with the interval that belongs to the signed-rank test. */
export function estimate(values: number[]): { value: number; interval?: Interval } {
  const averages = values
    .flatMap((one, index) => values.slice(index).map((other) => (one + other) / 2))
    .sort((one, other) => one - other);
  const { mean, deviation } = rankSumMoments(values.length);
  const outside = Math.max(0, Math.floor(mean - Z_95 * deviation - 0.5));
  const interval: Interval = [averages[outside] ?? 0, averages.at(-1 - outside) ?? 0];
  return { value: median(averages), interval: values.length > 1 ? interval : undefined };
}

export function noiseOf(values: number[]): number {
  return sampleStandardDeviation(values) / (Math.abs(median(values)) || 1);
}

function isLook(rounds: number, { maxPairs }: Rule): boolean {
  return rounds % Math.max(FIRST_LOOK, Math.ceil(maxPairs / LOOKS)) === 0;
}

function wins(gains: number[], { maxPairs }: Rule): boolean {
  return maxPairs < FEWEST_PAIRS ? gains.every((gain) => gain > 0) : chanceOf(gains) <= ALPHA;
}

/** Positive where the second is better. Ratios suit timings, whose noise grows with their size. */
function gainsOf(first: number[], second: number[], { maximize }: Rule): number[] {
  const scale = allPositive(first, second) ? Math.log : (value: number): number => value;
  return first.map((value, round) => (maximize ? 1 : -1) * (scale(second[round] ?? value) - scale(value)));
}

function allPositive(first: number[], second: number[]): boolean {
  return [...first, ...second].every((value) => value > 0);
}

/**
 * Wilcoxon's signed-rank test: how often gains this large come about by chance. Zeros are dropped and ties share their
 * ranks, which errs towards discarding.
 */
function chanceOf(gains: number[]): number {
  const sizes = gains
    .filter((gain) => gain !== 0)
    .map(Math.abs)
    .sort((one, other) => one - other);
  const rankOf = (size: number): number => (sizes.indexOf(size) + sizes.lastIndexOf(size)) / 2 + 1;
  const rankSum = Math.floor(gains.filter((gain) => gain > 0).reduce((sum, gain) => sum + rankOf(gain), 0));
  if (rankSum === 0) return 1;
  if (sizes.length <= EXACT_PAIRS) return 1 - signedRankCdf(rankSum - 1, sizes.length);
  const { mean, deviation } = rankSumMoments(sizes.length);
  return 1 - cumulativeStdNormalProbability((rankSum - 0.5 - mean) / deviation);
}

function rankSumMoments(pairs: number): { mean: number; deviation: number } {
  return { mean: (pairs * (pairs + 1)) / 4, deviation: Math.sqrt((pairs * (pairs + 1) * (2 * pairs + 1)) / 24) };
}
