import type { Blobs } from '../../model/blobs.ts';
import type { RunState } from '../../model/state.ts';
import { keptItems } from '../../views/concerns.ts';
import type { Repository } from '../../workspace/repository.ts';
import { findBlobs } from './blob-ids.ts';

/** Each takes a call to git. */
const MAX_MOVED_FILES = 30;

/**
 * The lines of `commit` that no test ran when their item was checked, by path. Where later work has changed a file,
 * a line is followed to its new number, or dropped if it was itself changed.
 */
export async function uncoveredLines(
  repository: Repository,
  state: RunState,
  blobs: Blobs,
  commit: string,
): Promise<Map<string, Set<number>>> {
  const gaps = await gapsOf(state, blobs);
  const places = gaps.flatMap(({ at, path }): [string, string][] => [
    [at, path],
    [commit, path],
  ]);
  const blobAt = await findBlobs(repository, places);
  const found = new Map<string, Set<number>>();
  let calls = 0;
  for (const { at, path, lines } of gaps) {
    const [then, now] = [blobAt(at, path)?.id, blobAt(commit, path)?.id];
    if (!then || !now || (then !== now && ++calls > MAX_MOVED_FILES)) continue;
    const args = ['diff', '--no-ext-diff', '--no-color', '--text', '--unified=0', '--inter-hunk-context=0', then, now];
    const moved = then === now ? lines : follow(lines, await repository.git(args, { neutral: true }));
    found.set(path, new Set([...(found.get(path) ?? []), ...moved]));
  }
  return found;
}

async function gapsOf(state: RunState, blobs: Blobs): Promise<{ at: string; path: string; lines: number[] }[]> {
  const gaps = keptItems(state).map(async ({ evidence }) => {
    if (!evidence?.uncovered) return [];
    const files: Record<string, number[]> = JSON.parse(await blobs.get(evidence.uncovered));
    return Object.entries(files).map(([path, lines]) => ({ at: evidence.commit, path, lines }));
  });
  return (await Promise.all(gaps)).flat();
}

function follow(lines: number[], patch: string): number[] {
  const hunks = [...patch.matchAll(/(?<=\n)@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/g)].map(
    ([, start, removed = 1, added = 1]) => ({
      // A hunk that removes nothing names the line before it.
      first: Number(start) + (Number(removed) === 0 ? 1 : 0),
      removed: Number(removed),
      added: Number(added),
    }),
  );
  return lines.flatMap((line) => {
    const above = hunks.filter(({ first }) => first <= line);
    if (above.some(({ first, removed }) => line < first + removed)) return [];
    return above.reduce((number, { added, removed }) => number + added - removed, line);
  });
}
