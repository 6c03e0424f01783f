import type { BlobRef } from './blobs.ts';
import { oneLine, withoutReferences } from './text.ts';

export const ITEM_TRAILER = 'Autobuild-Item';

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
  /** In one agent call, when the usual number is too few. */
  maxSteps?: number;
  /** Whether a stronger player stands by for a stall. */
  escalate?: boolean;
}

export const DEFAULT_LIMITS: ItemLimits = { maxTurns: 5, maxFixes: 3, timeoutSeconds: 900 };

/** A part of a prompt: a file in `agents/prompts/`, or text under a heading. */
export type Section = { prompt: string } | { heading?: string; text: string } | { heading?: string; blob: BlobRef };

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
  /** Folders whose Markdown files are the run's other tasks. Edits to those do not reach the branch either. */
  taskFolders?: string[];
  dependencies?: string[];
  /** The item whose budget this one spends, when it is not its own. */
  budgetOf?: string;
  /** Whether a design phase comes before the first turn. */
  designFirst?: boolean;
  /** What each role is told besides the item itself. */
  briefing?: { player?: Section[]; coach?: Section[] };
  /** Left out, the item has a worktree and a branch under its own id. */
  worktree?: { name: string; branch?: string };
  /** The first line of its commit, when that is not its title. */
  subject?: string;
  plannedFiles?: string[];
  /** Globs. A change outside `scope`, or inside `protect`, fails. */
  scope?: string[];
  protect?: string[];
}

export function withBriefing(item: Item, role: 'player' | 'coach', sections: Section[]): Item {
  return { ...item, briefing: { ...item.briefing, [role]: [...(item.briefing?.[role] ?? []), ...sections] } };
}

/** Nothing in it comes from the player, because the coach can read it. */
export function commitMessageOf(item: Item): string {
  const criteria = item.criteria.slice(0, 30).map(({ id, text }) => `- ${id}: ${oneLine(text)}`);
  const words = [oneLine(item.subject ?? item.title, 100), criteria.join('\n')].map(commitText);
  return `${[...words, `${ITEM_TRAILER}: ${item.id}`].filter(Boolean).join('\n\n')}\n`;
}

/** An issue's author or a planner may have written it. `git log` prints it raw, and GitHub acts on it once pushed. */
export function commitText(text: string): string {
  return withoutReferences(text.replace(/[^\P{Cc}\n]/gu, ''));
}
