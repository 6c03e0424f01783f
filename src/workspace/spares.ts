import { chmodSync, readdirSync, renameSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listEntries, listFiles } from './commits.ts';
import { inspect, namesIn, removeFolder } from './files.ts';
import { digest, isInside, scratchRoot } from './folders.ts';
import type { Repository } from './repository.ts';
import { SPARE_PREFIX } from './scratch.ts';

// Writing and removing every file of a large repository takes seconds, so a few used checkouts are kept as spares. All
// that the commit lacks is removed from them here. Its own files are restored by the next `git read-tree`, which finds
// every change because the index is out of any sandbox's reach and holds change times, which no process can set.

const MAX_SPARES = 3;
/** About 1,500 files. */
const LARGE_INDEX_BYTES = 128 * 1024;

/** Moves a spare checkout to `scratch`, if there is one that suits the commit. */
export async function takeSpare(repository: Repository, commit: string, scratch: string): Promise<void> {
  if (!namesIn(scratchRoot()).some((name) => name.startsWith(prefixOf(repository)))) return;
  (await sparePaths(repository, commit)).some((spare) => moved(spare, scratch));
}

/** Keeps the checkout in `scratch` as a spare, if it is large and there is room. */
export async function offerSpare(repository: Repository, commit: string, scratch: string, root: string): Promise<void> {
  if ((inspect(join(scratch, 'index'))?.size ?? 0) < LARGE_INDEX_BYTES) return;
  const free = (await sparePaths(repository, commit)).filter((spare) => !inspect(spare));
  if (free.length === 0) return;
  const others = namesIn(scratch).filter((name) => name !== 'index' && !isInside(root, join(scratch, name)));
  const strays = findStrays(root, await listFiles(repository, commit));
  await Promise.all([...others.map((name) => join(scratch, name)), ...strays].map(removeFolder));
  utimesSync(scratch, new Date(), new Date());
  free.some((spare) => moved(scratch, spare));
}

/** Attributes decide how unchanged files are written, so a spare serves only commits with the same ones. */
async function sparePaths(repository: Repository, commit: string): Promise<string[]> {
  const attributes = (await listEntries(repository, commit)).filter(({ path }) => path.endsWith('.gitattributes'));
  const name = `${prefixOf(repository)}${digest(JSON.stringify(attributes))}`;
  return Array.from({ length: MAX_SPARES }, (_, number) => join(scratchRoot(), `${name}-${number}`));
}

function prefixOf(repository: Repository): string {
  return `${SPARE_PREFIX}${digest(repository.root)}-`;
}

function findStrays(root: string, files: string[]): string[] {
  const tracked = new Set(files);
  const folders = new Set<string>();
  for (const file of files) {
    for (let folder = dirname(file); folder !== '.' && !folders.has(folder); folder = dirname(folder))
      folders.add(folder);
  }
  const straysIn = (prefix: string): string[] => {
    chmodSync(join(root, prefix), 0o755);
    return readdirSync(join(root, prefix), { withFileTypes: true }).flatMap((entry) => {
      const path = prefix + entry.name;
      if (entry.isDirectory() && folders.has(path)) return straysIn(`${path}/`);
      return tracked.has(path) && (entry.isFile() || entry.isSymbolicLink()) ? [] : [join(root, path)];
    });
  };
  return straysIn('');
}

/** False when another process was quicker. */
function moved(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch {
    return false;
  }
}
