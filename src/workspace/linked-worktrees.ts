import { basename, dirname, join, resolve } from 'node:path';
import { namesIn, readPlainFile } from './files.ts';
import type { Repository } from './repository.ts';

export interface KnownCheckout {
  path: string;
  /** Its own git folder. */
  gitDir: string;
}

/** The main checkout and every linked worktree, read from git's folder without starting a process. */
export function listCheckouts(repository: Repository): KnownCheckout[] {
  const { gitDir } = repository;
  const linked = namesIn(join(gitDir, 'worktrees')).flatMap((name) => {
    const own = join(gitDir, 'worktrees', name);
    const pointer = readPlainFile(join(own, 'gitdir')).trim();
    return pointer ? [{ path: dirname(resolve(own, pointer)), gitDir: own }] : [];
  });
  return basename(gitDir) === '.git' ? [{ path: dirname(gitDir), gitDir }, ...linked] : linked;
}

export function isOnBranch(gitDir: string, branch: string): boolean {
  return readPlainFile(join(gitDir, 'HEAD')).trim() === `ref: refs/heads/${branch}`;
}
