import type { Outcome } from '../../model/decision.ts';
import type { Addition, Landing, Offer } from '../../model/graph.ts';
import type { History } from '../../model/graph-progress.ts';
import type { Job } from '../item.ts';

// All that passes between the scheduler and an item. It is plain JSON, so the two may run on different machines.

export interface Assignment extends Job {
  turns: History['turns'];
}

export type Request =
  /** Answered when the item may play. */
  | { type: 'slot' }
  /** Answered with the base that it would get now, or with its own when there is no better one. */
  | { type: 'base'; base: string }
  /** Its gates passed, and its review begins. */
  | { type: 'offer'; offer: Offer }
  /** Its turn ended unapproved. It leaves the landing queue, if it was there. */
  | { type: 'withdraw' }
  /** Answered with the head, when its dependencies have landed and the queue is its own. */
  | { type: 'queue' }
  /** Answered with the head, which is the landing's commit unless someone else moved the branch. */
  | { type: 'land'; landing: Landing }
  | { type: 'add'; addition: Addition };

/** `skip` says why the item is to go no further. */
export type Reply = { head: string; skip?: undefined } | { skip: string };

export type Ask = (request: Request) => Promise<Reply>;

export interface ItemEnding {
  outcome: Outcome;
  reason: string;
}

export type Perform = (assignment: Assignment, ask: Ask) => Promise<ItemEnding>;
