import type { Addition, Landing } from '../../model/graph.ts';
import type { Progress } from '../../model/graph-progress.ts';
import type { Item } from '../../model/item.ts';
import type { RunInput } from '../../model/run.ts';
import type { Conduct } from './lane.ts';
import type { ItemEnding, Perform } from './messages.ts';

export interface GraphInput extends RunInput {
  /** Each is announced already, and their `dependencies` hold no cycle. One on anything else counts as met. */
  items: Item[];
  /** From `progressOf(state)`. */
  progress: Progress;
  maxParallel: number;
  earlyStart: boolean;
  stopOnFailure: boolean;
  /** An item keeps its slot until it has landed, so that with one slot nothing overlaps. */
  reviewsTakeSlots?: boolean;
  /** Items that a person does. They are skipped, with all that waits for them. */
  manual?: string[];
  /** Of the `items`, only this one runs. */
  only?: string;
}

export interface GraphRules {
  conduct?: Conduct;
  /** An order that is no dependency: an item starts only once all of lower stages have landed or are out. */
  stageOf?(item: Item): number;
  /** Runs an item somewhere else, by calling `travel` there. It takes the place of `conduct`. */
  perform?: Perform;
  /**
   * Runs after each landing, before anything else lands and before dependents hear of it. `landings` ends with this
   * one. On a resume it is called again for every earlier landing, in order, and must give its additions again;
   * only then can the branch's `head` be past the landing.
   */
  afterLanding?(landing: Landing, landings: Landing[], head: string): Promise<Addition[]>;
}

export interface GraphResult {
  head: string;
  /** In order, those of earlier invocations too. */
  landings: Landing[];
  /** Of the items that failed or were skipped, as they ended. */
  endings: Map<string, ItemEnding>;
  /** Not started, because of `only` or of a failure. */
  pending: string[];
}
