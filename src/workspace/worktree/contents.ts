import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Capture, captureTree } from '../capture.ts';
import { commitTree, listEntries, SUBMODULE_MODE, treeOf } from '../commits.ts';
import { clearInside, inspect, openUp } from '../files.ts';
import { foldersUpFrom, isInside } from '../folders.ts';
import { trackedHiddenTests } from '../hidden-tests.ts';
import { keepCommits } from '../kept.ts';
import { editedSubmodules, populateSubmodules } from '../submodules.ts';
import { readRecord, type Site, updateRecord } from './record.ts';

/** Makes the files those of `commit`. Whatever our index lists and the commit lacks is removed. */
export async function fill(site: Site, commit: string): Promise<void> {
  const { context, path, index } = site;
  updateRecord(site, { filled: false, indexed: undefined });
  rmSync(`${index}.lock`, { force: true });
  await context.repository.git(['read-tree', '--reset', '-u', commit], { workTree: path, index });
  await populateSubmodules(context, commit, path, site.notes);
  const hidden = await trackedHiddenTests(context, commit);
  if (hidden) clearInside(path, hidden);
  updateRecord(site, { filled: true, indexed: commit });
}

/** Makes our index that of `commit`, keeping what it knows about unchanged files. */
export async function loadIndex(site: Site, commit: string): Promise<void> {
  if (readRecord(site)?.indexed === commit && inspect(site.index)) return;
  updateRecord(site, { indexed: undefined });
  rmSync(`${site.index}.lock`, { force: true });
  await site.context.repository.git(['read-tree', '--reset', commit], { workTree: site.path, index: site.index });
  updateRecord(site, { indexed: commit });
}

/** How to compare the worktree with `commit`, leaving out what is not the player's work and what `ignore` matches. */
export async function captureAgainst(site: Site, commit: string, ignore: string[] = []): Promise<Capture> {
  await loadIndex(site, commit);
  const { copied, settings } = site.context;
  const hidden = await trackedHiddenTests(site.context, commit);
  const leftovers = new Map(Object.entries(readRecord(site)?.leftovers ?? {}));
  const [isIgnored, isCopied] = await Promise.all([matcher(ignore), matcher([...settings.copy, ...copied])]);
  const isLeftover = (path: string): boolean => leftovers.has(path) && leftovers.get(path) === stampOf(site, path);
  const skip = (path: string, isNew: boolean): boolean =>
    isIgnored(path) ||
    (isNew && isCopied(path)) ||
    (hidden !== undefined && isInside(path, hidden)) ||
    isLeftover(path);
  return { root: site.path, index: site.index, skip };
}

/** The tree of the work in the worktree, or undefined when that is the tree of `commit`. */
export async function treeBeyond(
  site: Site,
  commit: string,
  ignore?: string[],
  flatten?: string[],
): Promise<string | undefined> {
  const { repository } = site.context;
  const capture = await captureAgainst(site, commit, ignore);
  updateRecord(site, { indexed: undefined });
  const take = (): Promise<string | undefined> => captureTree(repository, { ...capture, flatten });
  const [tree, unchanged] = await Promise.all([
    // A player, or a test that it ran, may have left a file that we may not read.
    take().catch(() => {
      openUp(site.path);
      return take();
    }),
    treeOf(repository, commit),
  ]);
  if (tree !== undefined && tree !== unchanged) return tree;
  updateRecord(site, { indexed: commit });
  return undefined;
}

/** Saves all work beyond `commit` as a kept commit. Edited submodules are in it as plain files. */
export async function saveWork(site: Site, commit: string): Promise<string | undefined> {
  const { repository, runId } = site.context;
  // Git passes over a folder that it may not read.
  openUp(site.path);
  const edited = await editedSubmodules(repository, site.path, site.notes);
  const outermost =
    edited.length > 0 ? (await listEntries(repository, commit)).filter(({ mode }) => mode === SUBMODULE_MODE) : [];
  const flatten = outermost.map(({ path }) => path).filter((path) => edited.some((inner) => isInside(inner, path)));
  const tree = await treeBeyond(site, commit, [], flatten);
  if (!tree) return undefined;
  const saved = await commitTree(repository, {
    tree,
    parents: [commit],
    message: `Save uncommitted work in ${site.name}`,
  });
  await keepCommits(repository, runId, [saved]);
  return saved;
}

/** Changes whenever the file does. */
export function stampOf(site: Site, path: string): string {
  const found = inspect(join(site.path, path));
  return found ? `${found.size} ${found.ctimeMs}` : 'absent';
}

/** Matches each pattern as a glob, as a plain path, and as a folder. */
async function matcher(patterns: string[]): Promise<(path: string) => boolean> {
  const plain = new Set(patterns.map((pattern) => join(pattern, '.')));
  const globs = patterns.filter((pattern) => /[*?[{\\]/.test(pattern));
  const isMatch = globs.length > 0 ? (await import('picomatch')).default(globs, { dot: true }) : undefined;
  return (path) => foldersUpFrom(path).some((candidate) => plain.has(candidate)) || isMatch?.(path) === true;
}
