import { createMemo } from './memo.ts';
import { GitError, type Repository, splitEntries } from './repository.ts';

export interface TreeEntry {
  path: string;
  mode: string;
  id: string;
}

export const SUBMODULE_MODE = '160000';

/** Stands in where the person has told git no name. */
export const FALLBACK_IDENTITY = { name: 'autobuild', email: 'autobuild@localhost' };

const rememberEntries = createMemo<TreeEntry[]>();
const rememberFiles = createMemo<string[]>();
const rememberTree = createMemo<string>(1000);
const anonymous = new WeakSet<Repository>();

export async function resolveCommit(repository: Repository, ref: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`];
  return (await repository.git(args, { allowExit: [1, 128] })) || undefined;
}

export async function currentBranch(repository: Repository): Promise<string | undefined> {
  return (await repository.git(['branch', '--show-current'])) || undefined;
}

export async function isAncestor(repository: Repository, ancestor: string, commit: string): Promise<boolean> {
  return ancestor === commit || !(await repository.git(['rev-list', '-1', ancestor, `^${commit}`, '--']));
}

/** The text of each of these files that the commit has. */
export async function readFilesAt(
  repository: Repository,
  commit: string,
  paths: string[],
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  if (paths.length === 0) return files;
  const input = paths.map((path) => `${commit}:${path}\0`).join('');
  const bytes = await repository.git(['cat-file', '--batch', '-z'], { input, encoding: 'latin1' });
  const header = /[0-9a-f]+ (\w+) (\d+)\n/y;
  let position = 0;
  for (const path of paths) {
    header.lastIndex = position;
    const [, type, size] = header.exec(bytes) ?? [];
    if (size === undefined) {
      // "<what was asked> missing", and what was asked may hold newlines.
      position =
        bytes.indexOf(
          '\n',
          position + (bytes.startsWith(`${commit}:`, position) ? Buffer.byteLength(`${commit}:${path}`) : 0),
        ) + 1;
      continue;
    }
    position = header.lastIndex + Number(size) + 1;
    if (type === 'blob') files.set(path, Buffer.from(bytes.slice(header.lastIndex, position - 1), 'latin1').toString());
  }
  return files;
}

/** Every file and submodule of a commit. */
export function listEntries(repository: Repository, commit: string): Promise<TreeEntry[]> {
  const list = async (): Promise<TreeEntry[]> =>
    splitEntries(await repository.git(['ls-tree', '-r', '-z', commit])).map((line) => {
      const tab = line.indexOf('\t');
      const [mode = '', , id = ''] = line.slice(0, tab).split(' ');
      return { path: line.slice(tab + 1), mode, id };
    });
  return isObjectId(commit) ? rememberEntries(repository, commit, list) : list();
}

export function listFiles(repository: Repository, commit: string): Promise<string[]> {
  const list = async (): Promise<string[]> =>
    (await listEntries(repository, commit)).filter(({ mode }) => mode !== SUBMODULE_MODE).map(({ path }) => path);
  return isObjectId(commit) ? rememberFiles(repository, commit, list) : list();
}

export function treeOf(repository: Repository, commit: string): Promise<string> {
  const ask = (): Promise<string> => repository.git(['rev-parse', '--verify', '--end-of-options', `${commit}^{tree}`]);
  return isObjectId(commit) ? rememberTree(repository, commit, ask) : ask();
}

/** Makes a commit and moves no ref. It carries the person's name when git knows it. */
export async function commitTree(
  repository: Repository,
  content: { tree: string; parents: string[]; message: string },
): Promise<string> {
  const { tree, parents, message } = content;
  const { name, email } = FALLBACK_IDENTITY;
  const fallback = {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  };
  const useFallback = anonymous.has(repository);
  try {
    const commit = await repository.git(
      ['commit-tree', '--no-gpg-sign', ...parents.flatMap((id) => ['-p', id]), tree],
      {
        input: `${message.replaceAll('\0', '').trimEnd()}\n`,
        config: ['user.useConfigOnly=true', 'i18n.commitEncoding=UTF-8'],
        env: useFallback ? fallback : {},
      },
    );
    if (isObjectId(tree)) void rememberTree(repository, commit, async () => tree);
    return commit;
  } catch (error) {
    if (useFallback || !(error instanceof GitError) || !/ident|auto-detect/.test(error.stderr)) throw error;
    anonymous.add(repository);
    return commitTree(repository, content);
  }
}

/** What is staged, changed or untracked in the user's checkout. An untracked folder is one path. */
export async function uncommittedPaths(repository: Repository): Promise<string[]> {
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal', '--ignore-submodules=dirty'];
  return splitEntries(await repository.git(args)).map((entry) => entry.slice('XY '.length));
}

/** Only what an id names can be remembered: a ref may move. */
export function isObjectId(name: string): boolean {
  return /^[0-9a-f]{40}([0-9a-f]{24})?$/.test(name);
}
