/** What an agent spent since it last said so. What it does not know is left out, never 0. */
export interface Usage {
  costUsd?: number;
  tokens?: number;
}
