export type FaultKind =
  /** Bad arguments, configuration or file. */
  | 'invalid'
  /** A task, feature or run that does not exist. */
  | 'missing'
  /** An agent or the sandbox cannot be used: not installed, or bad credentials. */
  | 'unavailable'
  /** The machine or the project is broken in a way that no player caused. */
  | 'environment'
  | 'rate_limit'
  | 'budget'
  /** One item has spent its own budget, and the run has some left. */
  | 'item_budget';

/** A problem that is nobody's bug. Its message tells the person what to do, and a step never records it. */
export class Fault extends Error {
  readonly kind: FaultKind;
  readonly retryAfterSeconds: number | undefined;

  constructor(kind: FaultKind, message: string, retryAfterSeconds?: number) {
    super(message);
    this.kind = kind;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** It ends one item, and is no reason to hold up the others. */
export function isItemBudget(error: unknown): error is Fault {
  return error instanceof Fault && error.kind === 'item_budget';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
