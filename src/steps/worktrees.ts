import { posix } from 'node:path';
import { commitMessageOf, type Item } from '../model/item.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Worktree } from '../workspace/worktree.ts';

export function worktreeOf(workspace: Workspace, item: Item): Worktree {
  return workspace.worktree(item.worktree?.name ?? item.id, item.worktree?.branch);
}

/** All of an item's work as one commit on `base`, without what the player did to the files that describe it. */
export function snapshotItem(workspace: Workspace, item: Item, base: string): Promise<string> {
  const taskFiles = item.file ? [literal(item.file), `tasks/**/${literal(posix.basename(item.file))}`] : [];
  const others = (item.taskFolders ?? []).map((folder) => `${literal(folder)}/*.md`);
  const ignore = [...taskFiles, ...others, '.guardkit/features/**'];
  return worktreeOf(workspace, item).snapshot({ parent: base, message: commitMessageOf(item), ignore });
}

function literal(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&');
}
