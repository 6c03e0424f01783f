import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Fault } from '../model/fault.ts';
import { listChanges } from './capture.ts';
import type { Checkout } from './checkout.ts';
import { commitTree, isAncestor, listFiles } from './commits.ts';
import type { WorkspaceContext } from './context.ts';
import { copyFiles } from './copied-files.ts';
import { namesIn, removeFolder } from './files.ts';
import { digest } from './folders.ts';
import { keepCommits } from './kept.ts';
import { withLock } from './lock.ts';
import { type Place, withOpenCheckout } from './open-checkout.ts';
import { makeTemp, scratchPath } from './scratch.ts';
import { editedSubmodules } from './submodules.ts';
import { captureAgainst, fill, loadIndex, saveWork, treeBeyond } from './worktree/contents.ts';
import {
  branchTip,
  commitsOfOthers,
  lendPrivateGit,
  pointAt,
  reclaimPrivateGit,
  shareIndex,
} from './worktree/history.ts';
import { locate, readRecord, type Site, updateRecord, type WorktreeRecord } from './worktree/record.ts';
import {
  checkBranchIsFree,
  checkBranchIsOurs,
  checkFolderIsOurs,
  gitDirOf,
  register,
  unregister,
} from './worktree/registration.ts';
import { installInWorktree } from './worktree/setup.ts';

export interface SnapshotOptions {
  parent: string;
  message: string;
  /** Paths, folders or globs that stay as they are in `parent`. */
  ignore?: string[];
}

/** The lasting folder in which a player works. */
export interface Worktree {
  path: string;
  branch: string;
  /** Refuses what `moveTo` would, a folder or a branch that is someone else's, and changes nothing. */
  checkFree(commit: string): Promise<void>;
  /**
   * Makes or repairs it, and puts it and its branch on `commit`. If we last left it there, uncommitted work stays;
   * otherwise that work is first `saved` as a kept commit. `dirty` says that it holds work beyond `commit`.
   */
  moveTo(commit: string): Promise<{ dirty: boolean; saved?: string }>;
  /** Lends it for running agents and commands. `setUp` skips an install that is still current. */
  use<T>(work: (checkout: Checkout) => Promise<T>): Promise<T>;
  /**
   * Whatever is in it, as one kept commit on `parent`; branch, HEAD and index follow. The same tree, parent and message
   * give the same commit as last time, and a tree equal to the parent's gives `parent`.
   */
  snapshot(options: SnapshotOptions): Promise<string>;
  /** Saves uncommitted work first, and removes only a worktree that we made. The branch stays. */
  remove(): Promise<{ saved?: string }>;
}

export function openWorktree(context: WorkspaceContext, name: string, branch: string): Worktree {
  if (!/^[^./][^/]*$/.test(name))
    throw new Fault('invalid', `${name} cannot be the name of a worktree. Choose another id.`);
  const site = locate(context, name, branch);
  const locked = <T>(work: () => Promise<T>): Promise<T> => withLock(join(site.notes, 'lock'), work);
  return {
    path: site.path,
    branch,
    checkFree: (commit) => checkFree(site, commit),
    moveTo: (commit) => locked(() => moveTo(site, commit)),
    use: (work) => use(site, work),
    snapshot: (options) => locked(() => snapshot(site, options)),
    async remove() {
      checkFolderIsOurs(site);
      return readRecord(site) ? locked(() => remove(site)) : {};
    },
  };
}

async function checkFree(site: Site, commit: string): Promise<void> {
  checkFolderIsOurs(site);
  checkBranchIsFree(site);
  const tip = await branchTip(site);
  if (tip) await checkBranchIsOurs(site, tip, commit);
}

async function moveTo(site: Site, commit: string): Promise<{ dirty: boolean; saved?: string }> {
  const { repository } = site.context;
  await checkFree(site, commit);
  const tip = await branchTip(site);
  const before = readRecord(site);
  const holdsWork = isFilled(site, before);
  if (!holdsWork) updateRecord(site, { filled: false, installed: undefined });
  const gitDir = await register(site, commit);

  const isInPlace = before?.commit === commit;
  let saved: string | undefined;
  if (!holdsWork) {
    // Commits that a person added to the branch while it had no worktree are work like any other.
    const isAhead = isInPlace && tip !== undefined && (await isAncestor(repository, commit, tip));
    await pointAt(site, gitDir, commit);
    await fill(site, isAhead ? tip : commit);
  } else if (before && !isInPlace) {
    saved = await saveWork(site, before.commit);
    updateRecord(site, { filled: false });
    await pointAt(site, gitDir, commit);
    await fill(site, commit);
  } else await pointAt(site, gitDir, commit);
  const changes = isInPlace ? await listChanges(repository, await captureAgainst(site, commit, before.ignore)) : [];
  await shareIndex(site, gitDir, commit);
  return { dirty: changes.length > 0, saved };
}

async function use<T>(site: Site, work: (checkout: Checkout) => Promise<T>): Promise<T> {
  const { context, path } = site;
  const { commit } = await requireFilled(site);
  await register(site, commit);
  await loadIndex(site, commit);
  await reclaimPrivateGit(site);
  if (context.copied.length > 0) {
    const tracked = new Set(await listFiles(context.repository, commit));
    copyFiles(
      context.repository.root,
      context.copied.filter((file) => !tracked.has(file)),
      path,
    );
  }
  // The same path each time, because compilers take a new path for a change.
  const scratch = scratchPath(digest(path).slice(0, 8));
  try {
    const place: Place = {
      root: path,
      temp: makeTemp(scratch),
      caches: 'agents',
      git: context.settings.sandbox.enabled
        ? await lendPrivateGit(site, commit)
        : { readable: [], writable: [], replaced: [] },
      install: (request) => installInWorktree(site, readRecord(site)?.commit ?? commit, request),
    };
    return await withOpenCheckout(context, place, work);
  } finally {
    await Promise.all([removeFolder(scratch), reclaimPrivateGit(site)]);
  }
}

async function snapshot(site: Site, { parent, message, ignore }: SnapshotOptions): Promise<string> {
  const { repository, notice } = site.context;
  const record = await requireFilled(site);
  const gitDir = await register(site, record.commit);
  const tree = await treeBeyond(site, parent, ignore);
  const key = digest(JSON.stringify([tree, parent, message]));
  const repeated = record.snapshot?.key === key ? record.snapshot.commit : undefined;
  const commit = tree ? (repeated ?? (await commitTree(repository, { tree, parents: [parent], message }))) : parent;
  updateRecord(site, { snapshot: { key, commit }, ignore, indexed: commit });
  await pointAt(site, gitDir, commit);
  await shareIndex(site, gitDir, commit);
  for (const path of await editedSubmodules(repository, site.path, site.notes)) {
    notice(`Edits inside the submodule ${path} cannot be part of ${site.branch}, so the checks do not see them.`);
  }
  return commit;
}

async function remove(site: Site): Promise<{ saved?: string }> {
  const { repository, runId } = site.context;
  const record = readRecord(site);
  await reclaimPrivateGit(site);
  const saved = record && isFilled(site, record) ? await saveWork(site, record.commit) : undefined;
  const gitDir = gitDirOf(site);
  const others = gitDir ? await commitsOfOthers(site, gitDir, await branchTip(site)) : [];
  if (others.length > 0) await keepCommits(repository, runId, others);

  updateRecord(site, { filled: false });
  await removeFolder(site.path);
  await unregister(site);
  for (const name of namesIn(site.notes).filter((found) => /^(index|submodule)/.test(found)))
    rmSync(join(site.notes, name));
  // A folder that appears there later is not ours.
  updateRecord(site, {
    filled: undefined,
    indexed: undefined,
    installed: undefined,
    leftovers: undefined,
    seen: undefined,
  });
  return saved ? { saved } : {};
}

/** A folder that was deleted, or never finished, holds no work. One that was emptied of all but `.git` does. */
function isFilled(site: Site, record: WorktreeRecord | undefined): boolean {
  return record?.filled === true && record.commit !== undefined && namesIn(site.path).length > 0;
}

/** Repairs a worktree whose folder has gone since it was last moved. */
async function requireFilled(site: Site): Promise<WorktreeRecord> {
  const record = readRecord(site);
  if (!record?.commit) throw new Error(`The worktree ${site.name} was used before moveTo made it.`);
  if (!isFilled(site, record)) await moveTo(site, record.commit);
  return record;
}
