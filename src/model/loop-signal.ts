import type { LoopMode, Signal } from './loop.ts';

export const TIME = 'time';
/** Fewer straight wins than this are no evidence at the 1% level. */
export const FEWEST_PAIRS = 7;
const USUAL_PAIRS = 30;
const SLOW_SECONDS = 30;
const NUMBER = /^[-+]?(?:(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;

/** Whether the mode compares numbers, as against asking what passes. */
export function comparesMetric(mode: LoopMode): boolean {
  return mode === 'optimize' || mode === 'ab-test';
}

/** Whether the project's test suite serves as the mode's signal. */
export function isTestDriven(mode: LoopMode): boolean {
  return mode === 'fix' || mode === 'feature';
}

/** Why a `--metric` cannot be used. */
export function metricProblem(metric: string): string | undefined {
  if (metric === TIME) return undefined;
  try {
    new RegExp(metric);
  } catch {
    return 'is not a regular expression';
  }
  // With an empty alternative it always matches, which shows how many groups it has.
  return new RegExp(`${metric}|`).exec('')?.length === 1 ? 'has no group around the number' : undefined;
}

/** The first group of the last match, if that is a number. */
export function metricIn(output: string, pattern: string): number | undefined {
  const text = [...output.matchAll(new RegExp(pattern, 'gm'))].at(-1)?.[1]?.trim() ?? '';
  const value = Number(text.replaceAll(',', ''));
  return NUMBER.test(text) && Number.isFinite(value) ? value : undefined;
}

export function reaches({ maximize }: Signal, value: number, target: number): boolean {
  return maximize ? value >= target : value <= target;
}

export function pairsFor(signalSeconds: number, maxPairs: number | undefined): number {
  return maxPairs ?? (signalSeconds > SLOW_SECONDS ? FEWEST_PAIRS : USUAL_PAIRS);
}
