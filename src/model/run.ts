import type { Feedback, Outcome } from './decision.ts';
import type { Design } from './design.ts';
import type { FaultKind } from './fault.ts';

export type RunKind = 'task' | 'feature' | 'build' | 'loop' | 'plan';

/** What is fixed when a run begins. */
export interface RunHeader {
  id: string;
  kind: RunKind;
  title: string;
  /** The words after `autobuild` that name this run again. */
  command: string[];
  base: string;
  branch: string;
  worktree: string;
  /** The branch that the person would merge into. */
  target?: string;
}

/** Where a run has been sent to be done by workers. It goes on there whether or not a client is attached. */
export interface Dispatch {
  address: string;
  namespace: string;
  taskQueue: string;
  name: string;
}

export interface Ending {
  outcome: Outcome;
  message?: string;
  fault?: FaultKind;
}

/**
 * Where an item takes up again when replaying its steps would not do: the person changed something, or asked it to
 * try again. Its steps get new keys, and what was recorded stays.
 */
export interface Revision {
  number: number;
  turn: number;
  /** `check` has fixes; `recheck` looks again at a turn that has had its own. */
  begin: 'play' | 'check' | 'recheck';
  /** Both are left out when no play has finished. */
  base?: string;
  commit?: string;
  feedback?: Feedback;
  notes: string[];
  design?: Design;
  /** The item had stalled, so a stronger player that stands by takes over at once. */
  escalated?: boolean;
  /** Turns beyond the item's limit. */
  extraTurns: number;
}

/** What every workflow is given. */
export interface RunInput {
  id: string;
  base: string;
  branch: string;
  revisions: Record<string, Revision>;
  /** How many times the run has been resumed, for the key of a step that should run again each time. */
  resumes: number;
}
