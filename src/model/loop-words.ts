import type { Baseline, Comparison, Iteration, LoopLimits, LoopPlan, Signal } from './loop.ts';
import { comparesMetric, FEWEST_PAIRS, pairsFor, TIME } from './loop-signal.ts';
import { type Agents, describeAgent, ROLES } from './settings.ts';
import { count, oneLine } from './text.ts';

/** Standard errors between no gain and one that a test at the 1% level finds nine times in ten. */
const DETECTABLE = 2.33 + 1.28;
/** A test on ranks is as strong as that with about this many pairs fewer, which matters when there are few. */
const PAIRS_LOST = 4;

export function describeMetric({ metric }: Signal, value: number | undefined): string {
  if (value === undefined) return '—';
  if (metric === TIME) return describeSeconds(value);
  if (metric === undefined) return `${value} passing`;
  return String(Math.abs(value) >= 1e5 ? Math.round(value) : Number(value.toPrecision(6)));
}

export function describeSignal({ command, metric, maximize }: Signal): string {
  if (metric === undefined) return `${command} → pass or fail`;
  return `${command} → ${metric === TIME ? 'its time' : `/${metric}/`}, ${maximize ? 'higher' : 'lower'} is better`;
}

/** Positive is better, whichever way the metric points. */
export function describeGain({ gain, verdict }: Comparison): string {
  return gain === undefined ? verdict : percent(gain);
}

export function describeComparison(signal: Signal, comparison: Comparison): string {
  const { before, after, interval, pairs } = comparison;
  const spread = interval ? `95% interval ${percent(interval[0])} to ${percent(interval[1])}, ` : '';
  const basis = pairs > 0 ? `${spread}${count(pairs, 'pair')}` : 'exact';
  return `${describeMetric(signal, before)} → ${describeMetric(signal, after)}, ${describeGain(comparison)} (${basis})`;
}

/** One line of the log that later agents read. */
export function describeIteration(signal: Signal, iteration: Iteration): string {
  const { number, description, status, reason, comparison } = iteration;
  const why = reason ?? (comparison && describeComparison(signal, comparison));
  return `${number}. ${oneLine(description)}: ${status}${why ? `. ${oneLine(why, 400)}` : ''}`;
}

/** What the person is asked to accept. Without a plan's `baseline`, the signal has not run yet. */
export function describePlan(plan: LoopPlan, limits: LoopLimits, agents: Agents, baseline?: Baseline): string {
  const roles = ROLES.filter((role) => role !== 'coach' || plan.mode !== 'prototype');
  const rows: [string, string[]][] = [
    ['Mode', [plan.mode]],
    ['Problem', [oneLine(plan.problem, 400)]],
    ['Files in scope', [plan.scope.join(', ') || 'any']],
    ['Protected', plan.protect.length > 0 ? [plan.protect.join(', ')] : []],
    ['Signal', [describeSignal(plan.signal)]],
    ['Baseline', baseline && plan.mode !== 'prototype' ? describeBaseline(plan, limits, baseline) : []],
    ['Experiments', plan.experiments.map((idea, index) => `${index + 1}. ${oneLine(idea)}`)],
    ['Models', roles.map((role) => `${role}: ${describeAgent(agents[role])}`)],
    ['Limits', describeLimits(limits)],
    ['Time', [describeTime(plan, limits, baseline)]],
  ];
  return rows
    .flatMap(([name, lines]) => lines.map((line, index) => `${(index ? '' : `${name}:`).padEnd(16)}${line}`))
    .join('\n');
}

function describeBaseline({ mode, signal }: LoopPlan, limits: LoopLimits, baseline: Baseline): string[] {
  const { metric, noise, green, seconds } = baseline;
  const value = describeMetric(signal, metric);
  if (!comparesMetric(mode)) return [`${green ? 'green' : 'red'}${metric === undefined ? '' : `, ${value}`}`];
  if (noise === undefined) return [`${value}, the same on every run, so it is compared directly`];
  const pairs = pairsFor(seconds, limits.maxPairs);
  const power =
    pairs < FEWEST_PAIRS
      ? `${count(pairs, 'pair')} can tell little: a change is kept if it wins every pair, as 1 in ${2 ** pairs} useless ones will`
      : `${count(pairs, 'pair')} reliably show a gain of about ${share(DETECTABLE * noise * Math.sqrt(2 / (pairs - PAIRS_LOST)))} or more`;
  return [`${value}, varying by about ${share(noise)} between runs`, power];
}

function describeLimits({ target, maxIterations, maxSeconds }: LoopLimits): string[] {
  const limits = [
    target !== undefined && `target ${target}`,
    maxIterations && count(maxIterations, 'iteration'),
    maxSeconds && `nothing new after ${describeSeconds(maxSeconds)}`,
  ].filter(Boolean);
  return [limits.join(', ') || 'only the budget'];
}

function describeTime({ mode, experiments }: LoopPlan, limits: LoopLimits, baseline: Baseline | undefined): string {
  if (!baseline) return 'known once the signal has run';
  const runs = !comparesMetric(mode)
    ? 1
    : baseline.noise === undefined
      ? 2
      : 2 * (pairsFor(baseline.seconds, limits.maxPairs) + 1);
  const each = runs * baseline.seconds;
  const all = describeSeconds(each * experiments.length);
  return `the signal takes up to ${describeSeconds(each)} an experiment and ${all} for these; agents and tests add minutes to each`;
}

function describeSeconds(seconds: number): string {
  const rounded = (value: number): number => Number(value.toPrecision(3));
  if (seconds < 1) return `${rounded(seconds * 1000)} ms`;
  return seconds < 600 ? `${rounded(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

function percent(gain: number): string {
  return `${gain < 0 ? '−' : '+'}${share(Math.abs(gain))}`;
}

function share(fraction: number): string {
  return `${(fraction * 100).toFixed(1)}%`;
}
