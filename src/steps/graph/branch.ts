import type { Patch } from '../../model/graph.ts';
import type { Item } from '../../model/item.ts';
import { resolveCommit } from '../../workspace/commits.ts';
import { advanceBranch, dropBranch } from '../../workspace/merge.ts';
import type { Host, StepContext } from '../context.ts';
import { worktreeOf } from '../worktrees.ts';

export async function openBranch(
  { branch, commit, adopt }: { branch: string; commit: string; adopt: boolean },
  { workspace, runId }: Host,
): Promise<string> {
  const head = (adopt && (await resolveCommit(workspace.repository, `refs/heads/${branch}`))) || commit;
  await workspace.worktree(runId, branch).moveTo(head);
  return head;
}

export async function land(
  input: Patch & { branch: string },
  { workspace, runId }: StepContext,
): Promise<{ landed: boolean; head: string }> {
  const result = await advanceBranch(workspace.repository, runId, input);
  if (result.landed) await workspace.worktree(runId, input.branch).moveTo(result.head);
  return result;
}

export async function retire(
  { item }: { item: Item },
  { workspace, runId, emit }: Host & Pick<StepContext, 'emit'>,
): Promise<null> {
  const worktree = worktreeOf(workspace, item);
  const { saved } = await worktree.remove();
  await dropBranch(workspace.repository, runId, worktree.branch);
  if (saved) {
    const text = `${item.id} landed without changes that were made in its worktree after its last check. They are in commit ${saved}.`;
    emit({ type: 'notice', level: 'warning', item: item.id, text });
  }
  return null;
}
