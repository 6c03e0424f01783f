import type { BlobRef } from '../../model/blobs.ts';
import type { Item } from '../../model/item.ts';
import {
  applyToLoop,
  bestReading,
  type LoopLimits,
  type LoopMilestone,
  type LoopMode,
  type LoopState,
} from '../../model/loop.ts';
import { pairsFor } from '../../model/loop-signal.ts';
import type { Draft, LoopSteps, SignalInput } from '../../model/loop-steps.ts';
import type { RunInput } from '../../model/run.ts';
import type { Agents } from '../../model/settings.ts';
import type { Turn } from '../attempt.ts';
import type { Rule } from './statistics.ts';

export interface LoopInput extends RunInput {
  mode: LoopMode;
  problem: string;
  /** Holds the problem, as every item's description. */
  description: BlobRef;
  given: Draft;
  limits: LoopLimits;
  agents: Agents;
  /** Changes when `given`, `limits` or `agents` does. */
  edition: string;
  /** Whether a signal that the planner proposes may run before the plan is accepted. */
  mayTrySignal: boolean;
  /** Where a resumed loop stands. It goes on from there, so that new limits never rewrite what happened. */
  earlier?: LoopState;
  /** The items that were announced before. */
  announced: Record<string, Item>;
  workedSeconds: number;
}

/** A loop under way. */
export interface Loop {
  steps: LoopSteps;
  input: LoopInput;
  state: LoopState;
  /** What players have left for later ones, and the lines that say why work was not kept. The latest last. */
  notes: string[];
  setbacks: string[];
}

export async function announce({ steps, state }: Loop, key: string, milestone: LoopMilestone): Promise<void> {
  applyToLoop(state, await steps.record({ key, milestone }));
}

export function bestCommit({ state, input }: Loop): string {
  return state.best?.commit ?? input.base;
}

export function signalInput({ state }: Loop, key: string, turn?: Turn): SignalInput {
  const { mode, signal } = state.plan;
  const seconds = Math.max(state.baseline.seconds, bestReading(state).seconds);
  return { key, mode, signal, seconds, item: turn?.item, turn: turn?.number };
}

export function ruleOf({ state: { plan, baseline, limits } }: Loop): Rule {
  return { maximize: plan.signal.maximize, maxPairs: pairsFor(baseline.seconds, limits.maxPairs) };
}

/** Tells whether `--max-time` has passed. Time worked before a resume counts. */
export async function startTimer({ steps, input }: Loop): Promise<(number: number) => Promise<boolean>> {
  const { maxSeconds } = input.limits;
  if (maxSeconds === undefined) return async () => false;
  const now = (name: string | number): Promise<number> => steps.clock({ key: `clock/${input.resumes}/${name}` });
  const deadline = (await now('start')) + maxSeconds - input.workedSeconds;
  // The first iteration always begins, however short the time.
  return async (number) => number > 1 && (await now(number)) >= deadline;
}
