import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from './repository.ts';

export const KEPT_REFS = 'refs/autobuild';
const MAX_LOOSE_REFS = 200;

/** Makes commits reachable for good, and in the same step applies any other lines of `git update-ref --stdin`. */
export async function keepCommits(
  repository: Repository,
  runId: string,
  commits: string[],
  updates: string[] = [],
): Promise<void> {
  const kept = [...new Set(commits)].map((commit) => `update ${KEPT_REFS}/${refComponent(runId)}/${commit} ${commit}`);
  const input = [...kept, ...updates].map((line) => `${line}\n`).join('');
  await repository.git(['update-ref', '-m', 'autobuild', '--stdin'], {
    input,
    config: ['core.filesRefLockTimeout=10000'],
  });
  // Packing is housekeeping: when another process is at it, it can wait for the next time.
  if (countLooseRefs(repository) > MAX_LOOSE_REFS)
    await repository.git(['pack-refs', '--all'], { allowExit: [1, 128] });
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
