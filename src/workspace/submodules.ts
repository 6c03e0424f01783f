import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../model/fault.ts';
import { listEntries, resolveCommit, SUBMODULE_MODE, type TreeEntry } from './commits.ts';
import type { WorkspaceContext } from './context.ts';
import { makeFolderInside, namesIn, readJson, writeJson } from './files.ts';
import { digest } from './folders.ts';
import { withLock } from './lock.ts';
import { openRepository, type Repository, splitEntries } from './repository.ts';

// A submodule is checked out as plain files, with no `.git`. `git submodule` would write to the user's configuration,
// and would let a commit choose what we run and where we connect.

/** Where a submodule's files are, and what lets us see later whether they were edited. */
interface Populated {
  /** From the root of the outermost checkout. */
  path: string;
  gitDir: string;
  index: string;
}

/** Fills the submodules of `commit` in `root`, at any depth. `notes` is a folder of ours that goes with the checkout. */
export async function populateSubmodules(
  context: WorkspaceContext,
  commit: string,
  root: string,
  notes: string,
): Promise<void> {
  const populated: Populated[] = [];
  const populate = async (parent: Repository, parentCommit: string, prefix: string): Promise<void> => {
    if (!existsSync(join(root, prefix, '.gitmodules'))) return;
    for (const entry of (await listEntries(parent, parentCommit)).filter(({ mode }) => mode === SUBMODULE_MODE)) {
      const path = join(prefix, entry.path);
      const source = await findSource(context, parent, parentCommit, entry).catch((error: unknown) => {
        context.notice(
          `The submodule ${path} is left empty (${messageOf(error)}). Run \`git submodule update --init --recursive\`.`,
        );
      });
      if (!source) continue;
      const index = join(notes, `submodule-${digest(path)}`);
      rmSync(`${index}.lock`, { force: true });
      await source.git(['read-tree', '--reset', '-u', entry.id], { workTree: makeFolderInside(root, path), index });
      populated.push({ path, gitDir: source.checkoutGitDir, index });
      await populate(source, entry.id, path);
    }
  };
  await populate(context.repository, commit, '');
  if (populated.length > 0) writeJson(join(notes, 'submodules.json'), populated);
  else rmSync(join(notes, 'submodules.json'), { force: true });
}

/** The submodules in `root` whose files were changed since they were filled. */
export async function editedSubmodules(repository: Repository, root: string, notes: string): Promise<string[]> {
  const edited: string[] = [];
  for (const { path, gitDir, index } of readJson<Populated[]>(join(notes, 'submodules.json')) ?? []) {
    const workTree = join(root, path);
    const args = ['ls-files', '-z', '--modified', '--others', '--exclude-standard'];
    if (namesIn(workTree).length > 0 && (await repository.git(args, { gitDir, index, workTree }))) edited.push(path);
  }
  return edited;
}

/** The user's own clone of the submodule if it has the commit, or else a clone in our cache. */
async function findSource(
  context: WorkspaceContext,
  parent: Repository,
  commit: string,
  entry: TreeEntry,
): Promise<Repository> {
  const usersFolder = join(parent.root, entry.path);
  const users = existsSync(join(usersFolder, '.git')) ? await openRepository(usersFolder) : undefined;
  if (users && (await resolveCommit(users, entry.id))) return users;

  const url = await urlOf(context, parent, commit, entry.path);
  const folder = join(context.cacheFolder, 'submodules', digest(url));
  return withLock(`${folder}-lock`, async () => {
    mkdirSync(folder, { recursive: true });
    const fresh = { gitDir: join(folder, '.git'), workTree: folder };
    if (!existsSync(join(fresh.gitDir, 'HEAD'))) {
      await parent.git(['init', '-q'], fresh);
      await parent.git(['config', 'remote.origin.url', url], fresh);
    }
    const clone = await openRepository(folder);
    if (await resolveCommit(clone, entry.id)) return clone;
    const env = { GIT_SSH_COMMAND: process.env.GIT_SSH_COMMAND ?? 'ssh -o BatchMode=yes' };
    await clone.git(
      ['fetch', '-q', '--no-tags', '--no-recurse-submodules', 'origin', `${entry.id}:refs/wanted/${entry.id}`],
      { env },
    );
    return clone;
  });
}

/** For the user's repository, only the `.gitmodules` of their own HEAD says where we may connect. */
async function urlOf(context: WorkspaceContext, parent: Repository, commit: string, path: string): Promise<string> {
  const trusted = parent === context.repository ? 'HEAD' : commit;
  const read = async (args: string[]): Promise<Map<string, string>> => {
    const entries = splitEntries(await parent.git(['config', '-z', '--list', ...args], { allowExit: [128] }));
    return new Map(entries.map((line) => [line.slice(0, line.indexOf('\n')), line.slice(line.indexOf('\n') + 1)]));
  };
  const [declared, configured] = await Promise.all([read(['--blob', `${trusted}:.gitmodules`]), read([])]);
  const key =
    [...declared].find(([name, value]) => name.endsWith('.path') && value === path)?.[0].replace(/path$/, 'url') ?? '';
  const url = configured.get(key) ?? declared.get(key);
  if (!url) throw new Error('your checkout does not say where it comes from');
  if (!/^\.\.?\//.test(url)) return url;
  const [, host = '', base = ''] =
    /^(\w+:\/\/[^/]*|[^/]+:)?(.*)$/.exec(configured.get('remote.origin.url') ?? parent.root) ?? [];
  return host ? host + join(base, url) : resolve(parent.root, base, url);
}
