import { Fault } from '../../model/fault.ts';
import { commitMessageOf } from '../../model/item.ts';
import type { LoopSteps } from '../../model/loop-steps.ts';
import { slug } from '../../project/write-feature.ts';
import { commitTree, treeOf } from '../../workspace/commits.ts';
import type { Implementations } from '../context.ts';

type Steps = Implementations<LoopSteps>;

/** `lru: evict the oldest entry` is named `lru`. A name that is taken gets a number. */
export const nameBranches: Steps['nameBranches'] = async ({ prefix, ideas, taken }, { workspace }) => {
  const listed = await workspace.repository.git([
    'for-each-ref',
    '--format=%(refname:lstrip=2)',
    `refs/heads/${prefix}`,
  ]);
  // Some file systems take two cases for one name, and a branch cannot be a folder of branches too.
  const used = new Set([...listed.split('\n'), ...taken].map((name) => name.toLowerCase().split('/', 2).join('/')));
  if (used.has(prefix))
    throw new Fault(
      'environment',
      `Your branch "${prefix}" stands in the way of ${prefix}/<name>. Rename it, and resume.`,
    );
  return ideas.map((idea) => {
    const wanted = `${prefix}/${slug(/^([^:]{1,40}):\s/.exec(idea)?.[1] ?? idea)}`;
    let branch = wanted;
    for (let number = 2; used.has(branch); number++) branch = `${wanted}-${number}`;
    used.add(branch);
    return branch;
  });
};

export const reword: Steps['reword'] = async ({ item, base, commit }, { workspace }) => {
  const { repository } = workspace;
  return commitTree(repository, {
    tree: await treeOf(repository, commit),
    parents: [base],
    message: commitMessageOf(item),
  });
};

export const moveRun: Steps['moveRun'] = async ({ commit }, { workspace, runId }) => {
  await workspace.worktree(runId).moveTo(commit);
  return null;
};

export const dropWorktree: Steps['dropWorktree'] = async ({ worktree: { name, branch }, commit, stays }, context) => {
  const { workspace } = context;
  const { repository } = workspace;
  const worktree = workspace.worktree(name, branch);
  const ref = `refs/heads/${worktree.branch}`;
  await worktree.remove();
  const [tip, checkedOut] = (await repository.git(['for-each-ref', '--format=%(objectname) %(worktreepath)', ref]))
    .trim()
    .split(' ');
  // One that lost an earlier race may lead a later one.
  if (stays && commit && !tip) await repository.git(['update-ref', ref, commit]);
  if (stays || !tip) return null;
  if (checkedOut || tip !== (commit ?? tip)) {
    const text = `${worktree.branch} is not deleted, because it is checked out or has moved.`;
    context.emit({ type: 'notice', level: 'warning', text });
  } else {
    await workspace.keep(tip);
    await repository.git(['update-ref', '-d', ref]);
  }
  return null;
};
