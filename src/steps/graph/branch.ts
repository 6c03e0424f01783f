import type { Patch } from '../../model/graph.ts';
import type { Item } from '../../model/item.ts';
import { resolveCommit, treeOf } from '../../workspace/commits.ts';
import { advanceBranch, dropBranch } from '../../workspace/merge.ts';
import type { Host, StepContext } from '../context.ts';
import { worktreeOf } from '../worktrees.ts';

type Teller = Host & Pick<StepContext, 'emit'>;

export async function openBranch(
  { branch, commit, adopt }: { branch: string; commit: string; adopt: boolean },
  host: Teller,
): Promise<string> {
  const head = (adopt && (await resolveCommit(host.workspace.repository, `refs/heads/${branch}`))) || commit;
  await showHead(host, { branch, base: head, commit: head });
  return head;
}

export async function land(
  input: Patch & { branch: string },
  context: StepContext,
): Promise<{ landed: boolean; head: string }> {
  const result = await advanceBranch(context.workspace.repository, context.runId, input);
  if (result.landed) await showHead(context, { ...input, commit: result.head });
  return result;
}

export async function retire({ item }: { item: Item }, { workspace, runId, emit }: Teller): Promise<null> {
  const worktree = worktreeOf(workspace, item);
  const { saved } = await worktree.remove();
  await dropBranch(workspace.repository, runId, worktree.branch);
  if (saved) {
    const text = `${item.id} landed without changes that were made in its worktree after its last check. They are in commit ${saved}.`;
    emit({ type: 'notice', level: 'warning', item: item.id, text });
  }
  return null;
}

/** Puts the run's worktree on `commit`. A person may have been working there, on top of `base`. */
async function showHead(
  { workspace, runId, emit }: Teller,
  { branch, base, commit }: Patch & { branch: string },
): Promise<void> {
  const { repository } = workspace;
  const worktree = workspace.worktree(runId, branch);
  const { saved } = await worktree.moveTo(commit);
  if (!saved || (await treeOf(repository, saved)) === (await treeOf(repository, base))) return;
  const text = `${branch} moved, so your uncommitted changes in ${worktree.path} were set aside. They are in commit ${saved}.`;
  emit({ type: 'notice', level: 'warning', text });
}
