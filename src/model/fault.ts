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
  | 'budget';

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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
