/** What an agent spent since it last said so. What it does not know is left out, never 0. */
export interface Usage {
  costUsd?: number;
  tokens?: number;
}

/** What one call may spend. */
export interface Allowance extends Required<Usage> {
  /** It is all that the item has left, and the run has more. */
  ofItem?: boolean;
}
