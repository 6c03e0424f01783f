import type { Decision, Feedback } from './decision.ts';
import type { Evidence } from './evidence.ts';
import type { Item } from './item.ts';
import type { StepInput, Steps } from './steps.ts';

/** One item's own change: the difference between `base` and `commit`. */
export interface Patch {
  base: string;
  commit: string;
}

/** Work on which no gate failed, which dependents may build on while it is reviewed. */
export interface Offer extends Patch {
  notes: string[];
}

/** Work that was approved and could not land, as it stands on the branch's head. */
export interface Bounce extends Patch {
  decision: Decision;
}

/** All that is needed to finish a landing without its item. `base` is the head that `commit` follows. */
export interface Landing extends Offer {
  item: string;
  turn: number;
  /** The turn's key. */
  key: string;
  decision: Decision;
}

/** An item that joins a graph while it runs. */
export interface Addition {
  item: Item;
  /** The items that wait for it too. Those that have landed are passed over. */
  delays?: string[];
  /** Whatever waits for this item waits for the new one too. */
  follows?: string;
}

/** A finished branch that no longer works together with the branch that it is to be merged into. */
export interface Divergence extends Patch {
  target: string;
  /** Where the run's branch stood. `base` is the target's tip, and `commit` the two together on top of it. */
  head: string;
  feedback: Feedback;
  /** The work of bringing them together, in a run that has several items. */
  item: Item;
}

export type GraphMilestone =
  /** `early` are the items whose work is in `base` and had not landed. */
  | { type: 'item.started'; item: string; base: string; early: string[] }
  | ({ type: 'item.offered'; item: string; key: string } & Offer)
  /** What a later turn begins from. It has `moved` when the item's dependencies had changed under it. */
  | ({ type: 'turn.footing'; item: string; moved: boolean } & Patch)
  /** The turn with this key ended unapproved. */
  | { type: 'item.returned'; item: string; key: string; bounce?: Bounce }
  /** Written before the branch moves, so that a resume can finish what a kill cut short. */
  | ({ type: 'item.landing' } & Landing)
  | { type: 'item.landed'; item: string; commit: string }
  | { type: 'item.added'; addition: Addition }
  | ({ type: 'run.diverged' } & Divergence);

export interface Move {
  /** It holds conflict markers when there are `conflicts`. */
  commit: string;
  conflicts: string[];
  /** What git says of each conflict. */
  remarks: string[];
  /** The gates' results still hold, or nothing is left to check. */
  settled: boolean;
}

export interface GraphSteps extends Steps {
  /** Makes the run's branch and worktree. With `adopt`, a branch that is there stays where the person left it. */
  openBranch(input: StepInput & { branch: string; commit: string; adopt: boolean }): Promise<string>;
  /** The patches on top of `onto`, in order. Null when they do not go together. */
  stack(input: StepInput & { onto: string; patches: Patch[] }): Promise<string | null>;
  /** An item's work as one commit on another base. */
  move(input: StepInput & Patch & { item: Item; onto: string }): Promise<Move>;
  /** The gates that other work can break. */
  checkTogether(input: StepInput & Patch & { item: Item }): Promise<Evidence>;
  /** The files of `commit` as a merge of `parents`. */
  join(input: StepInput & { item: Item; commit: string; parents: string[] }): Promise<string>;
  /** Moves the branch from `base` to `commit` unless someone else has moved it, and says where it stands. */
  land(input: StepInput & Patch & { branch: string }): Promise<{ landed: boolean; head: string }>;
  /** Removes the worktree and the branch of an item that has landed. Its commits stay reachable. */
  retire(input: StepInput & { item: Item }): Promise<null>;
}
