import { join } from 'node:path';
import { namesIn, removeFolder } from '../../workspace/files.ts';
import { liveOwner, thisOwner } from '../../workspace/owner.ts';
import type { Repository } from '../../workspace/repository.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const PREFIX = 'attempt-';
let attempts = 0;

export interface AttemptPlace {
  name: string;
  branch: string;
}

/** A worktree and a branch for one attempt. The name says whose it is, so that it can be cleared after a kill. */
export function newPlace(): AttemptPlace {
  return placeNamed(`${PREFIX}${thisOwner()}-${++attempts}`);
}

/** Removes an attempt's worktree and branch, and gives the commit that holds any work which no snapshot took. */
export async function vacate(workspace: Workspace, { name, branch }: AttemptPlace): Promise<string | undefined> {
  const { repository } = workspace;
  if (!namesIn(notesFolder(repository)).includes(name)) return undefined;
  const { saved } = await workspace.worktree(name, branch).remove();
  await repository.git(['update-ref', '-d', `refs/heads/${branch}`], { config: ['core.packedRefsTimeout=10000'] });
  await removeFolder(join(notesFolder(repository), name));
  return saved;
}

/** The places of workers that died in this clone. */
export function orphanedPlaces(repository: Repository): AttemptPlace[] {
  return namesIn(notesFolder(repository))
    .filter((name) => name.startsWith(PREFIX) && liveOwner(name.slice(PREFIX.length)) === undefined)
    .map(placeNamed);
}

function placeNamed(name: string): AttemptPlace {
  return { name, branch: `autobuild/${name}` };
}

function notesFolder({ checkoutGitDir }: Repository): string {
  return join(checkoutGitDir, 'autobuild', 'worktrees');
}
