import type { Blobs } from '../model/blobs.ts';
import type { Evidence } from '../model/evidence.ts';
import type { Mode, Profile } from '../model/item.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Change } from './change.ts';

export interface EvidenceContext {
  workspace: Workspace;
  blobs: Blobs;
  signal: AbortSignal;
  onActivity(text: string): void;
}

export interface EvidenceRequest {
  base: string;
  commit: string;
  profile: Profile;
  mode: Mode;
  /** Under `bdd`, scenarios tagged `@task:<itemId>` belong to the change. */
  itemId?: string;
  /** This item's last check. What failed there runs first. */
  previous?: Evidence;
  plannedFiles?: string[];
  scope?: string[];
  /** Added to the configured globs. */
  protect?: string[];
  /** The same change passed on another base, so its tests need only run: their honesty was looked into there. */
  moved?: boolean;
  /** No player is there to be spared, so what can run on neither commit fails its gate and throws no `Fault`. */
  strict?: boolean;
}

/** What every gate may read. */
export interface Check {
  context: EvidenceContext;
  request: EvidenceRequest;
  change: Change;
}
