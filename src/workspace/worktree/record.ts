import { join } from 'node:path';
import type { WorkspaceContext } from '../context.ts';
import { readJson, writeJson } from '../files.ts';

/** What we know of a worktree that we made. It outlasts the worktree, as the branch does. */
export interface WorktreeRecord {
  branch: string;
  /** Where we last left the branch. */
  commit: string;
  /** Whether the folder holds a whole checkout; while it does not, there is no work in it. Absent once it is removed. */
  filled?: boolean;
  /** The commit that our index holds, unless the index is being changed. */
  indexed?: string;
  /** The last snapshot, and a digest of its tree, parent and message. */
  snapshot?: { key: string; commit: string };
  /** What the last snapshot left out. */
  ignore?: string[];
  /** Commits from the worktree's reflog that are already kept. */
  seen?: string[];
  /** The last install: its key, and the folders that it needs. */
  installed?: { key: string; folders: string[] };
  /** Files that setup wrote, each with its size and time. They are not the player's work until they change. */
  leftovers?: Record<string, string>;
}

/** Where one worktree and our notes on it are. */
export interface Site {
  context: WorkspaceContext;
  name: string;
  path: string;
  branch: string;
  /** In the repository's git folder, where no sandbox reaches. */
  notes: string;
  /** Ours, so that nothing done with git in the worktree affects a snapshot. */
  index: string;
}

export function locate(context: WorkspaceContext, name: string, branch: string): Site {
  const { root, checkoutGitDir } = context.repository;
  const notes = join(checkoutGitDir, 'autobuild', 'worktrees', name);
  return {
    context,
    name,
    path: join(root, '.guardkit', 'worktrees', name),
    branch,
    notes,
    index: join(notes, 'index'),
  };
}

export function readRecord(site: Site): WorktreeRecord | undefined {
  return readJson(join(site.notes, 'record.json'));
}

export function updateRecord(site: Site, changes: Partial<WorktreeRecord>): void {
  writeJson(join(site.notes, 'record.json'), { ...readRecord(site), ...changes });
}
