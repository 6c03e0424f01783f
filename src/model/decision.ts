import type { Gate } from './evidence.ts';
import type { Section } from './item.ts';
import type { Verdict } from './verdict.ts';

/** Why work goes back to the player. */
export interface Feedback {
  /** The gates that failed. */
  gates?: Gate[];
  /** What must change, one point each. */
  points?: string[];
  /** Files that hold conflict markers. */
  conflicts?: string[];
  /** Advice that is no part of the complaint, and so no part of stall detection. */
  advice?: Section[];
  /** The work was approved and other work moved under it, so mending it uses up no turn. */
  free?: boolean;
}

/** What the harness computes from evidence and verdict. Every kind but `feedback` ends the item. */
export interface Decision {
  kind: 'approved' | 'feedback' | 'blocked' | 'skipped' | 'unverified' | 'error';
  summary: string;
  feedback?: Feedback;
  /** With only the citations that checked out. */
  verdict?: Verdict;
  /** What a blocked player suggests. */
  alternatives?: string[];
}

export type Outcome =
  | Exclude<Decision['kind'], 'feedback'>
  | 'max_turns'
  | 'stalled'
  | 'escalated'
  | 'budget'
  | 'interrupted'
  | 'running'
  | 'pending'
  | 'done';

export function succeeded(outcome: Outcome): boolean {
  return outcome === 'approved' || outcome === 'done' || outcome === 'unverified';
}

/** A complaint as lines for a person. */
export function complaintsOf(feedback: Feedback = {}): string[] {
  const { gates = [], points = [], conflicts = [] } = feedback;
  return [
    ...gates.flatMap(({ name, message, findings = [] }) => [
      `${name}: ${message}`,
      ...findings.map(({ text }) => text),
    ]),
    ...points,
    ...conflicts.map((file) => `Conflict in ${file}`),
  ];
}
