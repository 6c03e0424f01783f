import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { captureTree } from './capture.ts';
import { commitTree, resolveCommit, treeOf } from './commits.ts';
import { findCopiedFiles } from './copied-files.ts';
import { copyIndex, inspect, removeFolder } from './files.ts';
import type { Repository } from './repository.ts';
import { scratchPath } from './scratch.ts';

/**
 * HEAD with the uncommitted and untracked changes in the user's checkout, as a commit; HEAD itself when there are none.
 * Untracked files that `copy` names are left out. No file, index or ref of the user's changes.
 */
export async function snapshotUserCheckout(repository: Repository, copy: string[] = []): Promise<string> {
  const head = await resolveCommit(repository, 'HEAD');
  const scratch = scratchPath();
  const index = join(scratch, 'index');
  const usersIndex = join(repository.checkoutGitDir, 'index');
  const copied = new Set(findCopiedFiles(repository.root, copy));
  mkdirSync(scratch);
  try {
    // Their index knows which files are unchanged, force-added, or outside a sparse checkout.
    if (inspect(usersIndex)) copyIndex(usersIndex, index);
    else await repository.git(['read-tree', head ?? '--empty'], { index });
    const captured = await captureTree(repository, {
      root: repository.root,
      index,
      skip: (path, isNew) => isNew && copied.has(path),
    });
    const tree = captured ?? (await repository.git(['write-tree'], { index }));
    if (head && tree === (await treeOf(repository, head))) return head;
    return await commitTree(repository, { tree, parents: head ? [head] : [], message: 'Uncommitted changes' });
  } finally {
    await removeFolder(scratch);
  }
}
