import type { BlobRef } from './blobs.ts';
import type { Milestone } from './events.ts';

export const LOOP_MODES = ['fix', 'feature', 'optimize', 'debug', 'ab-test', 'prototype'] as const;
export type LoopMode = (typeof LOOP_MODES)[number];

export interface Signal {
  command: string;
  /** A regular expression, or `time`. Left out, the signal only passes or fails. */
  metric?: string;
  maximize: boolean;
}

export interface LoopPlan {
  mode: LoopMode;
  problem: string;
  signal: Signal;
  /** Globs. With none, any file may change. */
  scope: string[];
  /** The signal's own files. */
  protect: string[];
  experiments: string[];
  /** For `debug`: a commit at which the failure did not happen. */
  good?: string;
}

export interface LoopLimits {
  target?: number;
  maxIterations?: number;
  maxPairs?: number;
  maxSeconds?: number;
}

/** The ends of a 95% interval. */
export type Interval = [low: number, high: number];

/** What the signal showed on one commit. */
export interface Reading {
  /** It exited with 0 and reported no failure. */
  green: boolean;
  /** Without `--metric`, the number of passing tests, where the signal reports on each. */
  metric?: number;
  /** Of the metric, when it is noisy. */
  interval?: Interval;
  seconds: number;
  /** Holds `TestResult[]`. */
  tests?: BlobRef;
  /** What it printed, as a Markdown code block, when it is not green. */
  output?: BlobRef;
}

export interface Baseline extends Reading {
  /** The standard deviation between runs, as a share of the metric. Left out when it repeats exactly. */
  noise?: number;
  /** The signal is the project's test command. */
  isSuite?: boolean;
}

/** One commit against another, measured side by side. */
export interface Comparison {
  verdict: 'better' | 'same' | 'worse';
  before: number;
  after: number;
  /** As a share of `before`, positive when better. Left out when `before` is 0. */
  gain?: number;
  /** Of the gain, when the metric is noisy. */
  interval?: Interval;
  /** 0 for a metric that repeats exactly. */
  pairs: number;
}

export type IterationStatus = 'keep' | 'discard' | 'crash' | 'scored' | 'confirmed' | 'refuted';

/** A test that was kept for failing, ahead of its fix. */
export interface RedTest {
  files: string[];
  /** Tests that failed before it was written. */
  otherFailures: number;
}

export interface Iteration {
  /** Its item's. */
  id: string;
  number: number;
  description: string;
  status: IterationStatus;
  /** Why it was not kept, or what a hypothesis showed. */
  reason?: string;
  /** Reachable whatever the status. Left out when the player changed nothing. */
  commit?: string;
  /** A candidate's or a variant's. */
  branch?: string;
  /** That branch was deleted. */
  dropped?: boolean;
  reading?: Reading;
  /** Against the best commit so far; in `ab-test`, against the base. */
  comparison?: Comparison;
  review?: 'pass' | 'fail';
  minorIssues?: string[];
  notes: string[];
  redTest?: RedTest;
  /** In `ab-test`. */
  standing?: 'winner' | 'tied' | 'drop';
}

/** The first bad commit. */
export interface Culprit {
  commit: string;
  subject: string;
  /** Commits before it that could not be tested, and may be to blame instead. */
  untested: number;
}

export type LoopMilestone =
  /** Again whenever a resume changes the request, which `edition` stands for. */
  | { type: 'loop.planned'; edition: string; plan: LoopPlan; limits: LoopLimits; baseline: Baseline }
  | { type: 'loop.proposed'; experiments: string[] }
  | { type: 'loop.bisected'; culprit: Culprit }
  | { type: 'loop.iterated'; iteration: Iteration }
  /** The best commit against the base, measured afresh. */
  | { type: 'loop.totalled'; total: Comparison };

/** Where a loop stands: the fold of its milestones. */
export interface LoopState {
  edition: string;
  plan: LoopPlan;
  limits: LoopLimits;
  baseline: Baseline;
  /** In order. Those that run side by side may leave a gap until all have ended. */
  iterations: Map<number, Iteration>;
  /** The last one that was kept, or the winner. */
  best?: Iteration;
  /** What the planner added once the plan's experiments were used up. */
  proposed: string[];
  /** Iterations that came to nothing: in a row, and since the planner or the person last gave experiments. */
  misses: { inARow: number; sinceIdeas: number };
  culprit?: Culprit;
  /** The confirmed hypothesis. */
  cause?: Iteration;
  /** The iteration that kept a failing test. */
  reproduced?: Iteration;
  total?: Comparison;
}

/** Undefined until the plan has been accepted. */
export function loopStateOf({ milestones }: { milestones: Milestone[] }): LoopState | undefined {
  const first = milestones.find((milestone) => milestone.type === 'loop.planned');
  if (!first) return undefined;
  const state = beginLoop(first);
  for (const milestone of milestones) applyToLoop(state, milestone);
  return state;
}

export function beginLoop({ edition, plan, limits, baseline }: LoopMilestone & { type: 'loop.planned' }): LoopState {
  const misses = { inARow: 0, sinceIdeas: 0 };
  return { edition, plan, limits, baseline, iterations: new Map(), proposed: [], misses };
}

export function applyToLoop(state: LoopState, milestone: Milestone): void {
  switch (milestone.type) {
    case 'loop.planned': {
      const { edition, plan, limits } = milestone;
      if (plan.experiments.some((idea) => !state.plan.experiments.includes(idea))) state.misses.sinceIdeas = 0;
      Object.assign(state, { edition, plan, limits });
      state.misses.inARow = 0;
      break;
    }
    case 'loop.proposed':
      state.proposed.push(...milestone.experiments);
      state.misses.sinceIdeas = 0;
      break;
    case 'loop.bisected':
      state.culprit = milestone.culprit;
      break;
    case 'loop.iterated':
      applyIteration(state, milestone.iteration);
      break;
    case 'loop.totalled':
      state.total = milestone.total;
      break;
  }
}

export function iterationsOf({ iterations }: LoopState): Iteration[] {
  return [...iterations.values()].sort((one, other) => one.number - other.number);
}

/** What the signal shows on the best commit so far. */
export function bestReading({ best, baseline }: LoopState): Reading {
  return best?.reading ?? baseline;
}

function applyIteration(state: LoopState, iteration: Iteration): void {
  const { status, number, standing } = iteration;
  state.iterations.set(number, iteration);
  if (state.best?.number === number) state.best = undefined;
  if (standing === 'winner' || (status === 'keep' && !iteration.branch)) {
    Object.assign(state, { best: iteration, total: undefined });
  }
  if (status === 'confirmed') state.cause = iteration;
  if (iteration.redTest && status === 'keep') state.reproduced = iteration;
  const { misses } = state;
  if (status === 'discard' || status === 'crash') {
    misses.inARow++;
    misses.sinceIdeas++;
  } else misses.inARow = 0;
}
