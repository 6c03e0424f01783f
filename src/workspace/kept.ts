import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from './files.ts';
import { isInside } from './folders.ts';
import { GitError, type Repository } from './repository.ts';

export const KEPT_REFS = 'refs/autobuild';
const MAX_LOOSE_REFS = 200;
const LOCK_WAIT_MS = 10_000;

/** Makes commits reachable for good, and in the same step applies any other lines of `git update-ref --stdin`. */
export async function keepCommits(
  repository: Repository,
  runId: string,
  commits: string[],
  updates: string[] = [],
): Promise<void> {
  const kept = [...new Set(commits)].map((commit) => `update ${KEPT_REFS}/${refComponent(runId)}/${commit} ${commit}`);
  const input = [...kept, ...updates].map((line) => `${line}\n`).join('');
  await updateRefs(repository, input);
  // Packing is housekeeping: when another process is at it, it can wait for the next time.
  if (countLooseRefs(repository) > MAX_LOOSE_REFS)
    await repository.git(['pack-refs', '--all'], { allowExit: [1, 128] });
}

/** Git holds a ref's lock for a moment, so one on a ref of ours that outlasts the wait was left by a killed git. */
async function updateRefs(repository: Repository, input: string, waitMs = 0): Promise<void> {
  try {
    const config = [`core.filesRefLockTimeout=${waitMs}`];
    await repository.git(['update-ref', '-m', 'autobuild', '--stdin'], { input, config });
  } catch (error) {
    const lock = error instanceof GitError && /Unable to create '(.*\.lock)': File exists/.exec(error.stderr)?.[1];
    if (!lock) throw error;
    const isOurs = [KEPT_REFS, 'refs/heads/autobuild'].some((refs) => isInside(lock, join(repository.gitDir, refs)));
    const isStale = isOurs && Date.now() - (inspect(lock)?.mtimeMs ?? Date.now()) >= LOCK_WAIT_MS;
    if (isStale) rmSync(lock, { force: true });
    else if (waitMs > 0) throw error;
    await updateRefs(repository, input, isStale ? 0 : LOCK_WAIT_MS + 1000);
  }
}

/** Any id as one part of a ref's name. Different ids stay different. */
function refComponent(id: string): string {
  return id.replace(/[^\w.-]|^\.|\.(?=\.|lock$|$)/gu, (found) =>
    Buffer.from(found).toString('hex').replace(/../g, '%$&'),
  );
}

function countLooseRefs(repository: Repository): number {
  const folder = join(repository.gitDir, KEPT_REFS);
  try {
    return existsSync(folder) ? readdirSync(folder, { recursive: true }).length : 0;
  } catch {
    // A folder went while we counted: they are being packed.
    return 0;
  }
}
