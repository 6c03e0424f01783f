import type { BlobRef } from './blobs.ts';

export interface Criterion {
  id: string;
  text: string;
}

export const MODES = ['tdd', 'standard', 'bdd'] as const;
export type Mode = (typeof MODES)[number];

/** What a gate's finding means for this kind of work. `report` shows it and holds nothing back. */
export type Demand = 'require' | 'question' | 'report' | 'skip';

/** Which gates and scores apply. No profile excuses breaking a test that passed. */
export interface Profile {
  tests: 'always' | 'if-any' | 'if-code-changed';
  newTests: Demand;
  coverage: Demand;
  architecture: boolean;
  planAudit: boolean;
}

export interface ItemLimits {
  maxTurns: number;
  /** Fixes inside one turn. */
  maxFixes: number;
  timeoutSeconds: number;
}

export const DEFAULT_LIMITS: ItemLimits = { maxTurns: 5, maxFixes: 3, timeoutSeconds: 900 };

/** A task, a sprint or an experiment. */
export interface Item {
  id: string;
  title: string;
  /** Markdown, as the person or the planner wrote it. */
  description: BlobRef;
  criteria: Criterion[];
  profile: Profile;
  mode: Mode;
  tags: string[];
  limits: ItemLimits;
  /** The task file, relative to the repository's root. A player's edits to it never reach the branch. */
  file?: string;
  dependencies?: string[];
  /** The item whose budget this one spends, when it is not its own. */
  budgetOf?: string;
}
