import { copyFileSync, existsSync, lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Fault } from '../model/fault.ts';
import { someOf } from '../model/names.ts';
import { abridge } from '../model/text.ts';
import { gitAsPerson } from './as-person.ts';
import { FALLBACK_IDENTITY, resolveCommit } from './commits.ts';
import { type Repository, splitEntries } from './repository.ts';

export interface CheckoutMerge {
  /** Where the user's branch stands. */
  tip: string;
  commit: string;
  /** What the merge is expected to give. */
  tree: string;
  message: string;
}

const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const FROM_INPUT = ['--pathspec-from-file=-', '--pathspec-file-nul'];

/** Refuses a merge that would have to touch anything that the person has not committed. */
export async function checkRoomToMerge(
  repository: Repository,
  { tip, tree }: Pick<CheckoutMerge, 'tip' | 'tree'>,
): Promise<void> {
  if (UNDER_WAY.some((name) => existsSync(join(repository.checkoutGitDir, name))))
    throw new Fault('environment', 'A merge, rebase or cherry-pick is under way in your checkout. Finish it first.');
  const status = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=dirty'];
  const [changed, added, uncommitted] = await Promise.all([
    changedPaths(repository, tip, tree),
    changedPaths(repository, tip, tree, '--diff-filter=A'),
    repository.git(status),
  ]);
  const dirty = new Set(splitEntries(uncommitted).map((entry) => entry.slice('XY '.length)));
  // Git would overwrite an ignored file without a word.
  const inTheWay = new Set([
    ...changed.filter((path) => dirty.has(path)),
    ...added.filter((path) => isFile(repository, path)),
  ]);
  if (inTheWay.size === 0) return;
  throw new Fault(
    'environment',
    `The merge would overwrite what you have not committed: ${someOf([...inTheWay])}. Commit, move or stash that first. Nothing was changed.`,
  );
}

/**
 * `git merge` in the user's checkout, with their hooks, signing and name. It runs on a copy of the index, so that what
 * they have staged neither stops it nor gets into it. If it cannot finish, the files that it changed are put back.
 */
export async function mergeIntoCheckout(repository: Repository, merge: CheckoutMerge): Promise<string> {
  const index = join(repository.checkoutGitDir, `autobuild-index-${process.pid}`);
  // An interrupt reaches git and its hooks too. They end, and we stay to put things back.
  const outlast = (): void => {};
  for (const signal of SIGNALS) process.on(signal, outlast);
  try {
    await checkRoomToMerge(repository, merge);
    await copyIndex(repository, index, merge.tip);
    const complaint = await runMerge(repository, index, merge);
    const head = await resolveCommit(repository, 'HEAD');
    if (head && head !== merge.tip) {
      await onPaths(repository, ['reset', '--quiet', head], await changedPaths(repository, merge.tip, head));
      if (complaint === undefined) return head;
      throw new Fault('environment', `Your branch moved to ${head}, though git merge failed:\n${complaint}`);
    }
    await putBack(repository, index, merge);
    throw new Fault('environment', `git merge did not finish, and nothing was changed:\n${complaint ?? ''}`);
  } finally {
    rmSync(index, { force: true });
    for (const signal of SIGNALS) process.off(signal, outlast);
  }
}

async function copyIndex(repository: Repository, index: string, tip: string): Promise<void> {
  const own = join(repository.checkoutGitDir, 'index');
  if (existsSync(`${own}.lock`)) throw new Fault('environment', `Another git process holds ${own}.lock. Try again.`);
  if (existsSync(own)) copyFileSync(own, index);
  await repository.git(['read-tree', '--reset', tip], { env: { GIT_INDEX_FILE: index } });
}

/** What git and the hooks said, if it failed. */
async function runMerge(repository: Repository, index: string, merge: CheckoutMerge): Promise<string | undefined> {
  const options = ['--no-ff', '--commit', '--no-squash', '--no-edit', '--no-autostash', '--no-stat'];
  const args = [...(await identity(repository)), 'merge', ...options, '-m', merge.message, merge.commit];
  const { failed, all } = await gitAsPerson(repository, args, { GIT_INDEX_FILE: index });
  return failed ? abridge(all, 4000) : undefined;
}

/** Where git knows no name, the merge carries the one that the branch's commits do. */
async function identity(repository: Repository): Promise<string[]> {
  if (await repository.git(['var', 'GIT_COMMITTER_IDENT'], { allowExit: [128] })) return [];
  return Object.entries(FALLBACK_IDENTITY).flatMap(([name, value]) => ['-c', `user.${name}=${value}`]);
}

/** Only what the merge was to change is touched, and the person had changed none of that. A hook may stage more. */
async function putBack(repository: Repository, index: string, { tip, tree }: CheckoutMerge): Promise<void> {
  const env = { GIT_INDEX_FILE: index };
  const staged = await repository.git(['diff-index', '--cached', '--name-only', '--no-renames', '-z', tip], { env });
  const expected = new Set(await changedPaths(repository, tip, tree));
  const paths = splitEntries(staged).filter((path) => expected.has(path));
  await onPaths(repository, ['restore', `--source=${tip}`, '--staged', '--worktree'], paths, env);
  await repository.git(['merge', '--quit'], { env });
}

async function onPaths(repository: Repository, args: string[], paths: string[], env = {}): Promise<void> {
  if (paths.length === 0) return;
  await repository.git([...args, ...FROM_INPUT], {
    input: paths.join('\0'),
    env: { ...env, GIT_LITERAL_PATHSPECS: '1' },
  });
}

async function changedPaths(repository: Repository, from: string, to: string, ...more: string[]): Promise<string[]> {
  return splitEntries(
    await repository.git(['diff-tree', '-r', '--name-only', '--no-renames', '-z', ...more, from, to]),
  );
}

function isFile({ root }: Repository, path: string): boolean {
  try {
    return !lstatSync(join(root, path)).isDirectory();
  } catch {
    return false;
  }
}
