import { commitTree, isAncestor, resolveCommit, treeOf } from './commits.ts';
import { keepCommits } from './kept.ts';
import { GitError, type Repository } from './repository.ts';

export interface Merged {
  /** It holds conflict markers when there are `conflicts`. */
  tree: string;
  conflicts: string[];
  /** What git says of each conflict, which is all there is to see of one that leaves no markers. */
  remarks: string[];
}

const MAX_REMARKS = 50;

/** Merges two commits without a checkout, from where their histories part. */
export async function mergeCommits(repository: Repository, ours: string, theirs: string): Promise<Merged> {
  const output = await repository.git(['merge-tree', '--write-tree', '--name-only', '-z', ours, theirs], {
    neutral: true,
    allowExit: [1],
    config: ['merge.conflictStyle=diff3', 'merge.default=text', 'merge.directoryRenames=true'],
  });
  const [tree = '', ...rest] = output.split('\0');
  if (!tree) throw new GitError(['merge-tree'], `${ours} and ${theirs} cannot be merged.`);
  const end = Math.max(rest.indexOf(''), 0);
  const remarks = rest.slice(end).filter((text) => /^CONFLICT \(.*\n$/s.test(text));
  return { tree, conflicts: rest.slice(0, end), remarks: remarks.slice(0, MAX_REMARKS).map((text) => text.trim()) };
}

/** The change from `base` to `commit`, applied to `onto`. */
export async function applyChange(
  repository: Repository,
  { base, commit }: { base: string; commit: string },
  onto: string,
): Promise<Merged> {
  const [baseTree, ontoTree] = await Promise.all([treeOf(repository, base), treeOf(repository, onto)]);
  if (baseTree === ontoTree) return { tree: await treeOf(repository, commit), conflicts: [], remarks: [] };
  // Git before 2.40 cannot be told the merge base, so `onto` is made a child of it.
  const sibling = await commitTree(repository, { tree: ontoTree, parents: [base], message: 'What has landed' });
  return mergeCommits(repository, sibling, commit);
}

/**
 * Moves a branch from one commit to another only if it still stands on the first, and says where it stands. Doing it
 * again after it has succeeded gives the same answer.
 */
export async function advanceBranch(
  repository: Repository,
  runId: string,
  { branch, base, commit }: { branch: string; base: string; commit: string },
): Promise<{ landed: boolean; head: string }> {
  const ref = `refs/heads/${branch}`;
  try {
    await keepCommits(repository, runId, [commit], [`update ${ref} ${commit} ${base}`]);
    return { landed: true, head: commit };
  } catch (error) {
    const head = await resolveCommit(repository, ref);
    if (!head || head === base) throw error;
    return { landed: await isAncestor(repository, commit, head), head };
  }
}

/** Deletes a branch, and keeps its last commit reachable. */
export async function dropBranch(repository: Repository, runId: string, branch: string): Promise<void> {
  const tip = await resolveCommit(repository, `refs/heads/${branch}`);
  if (tip) await keepCommits(repository, runId, [tip], [`delete refs/heads/${branch} ${tip}`]);
}
