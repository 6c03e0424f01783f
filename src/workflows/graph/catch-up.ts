import type { GraphSteps } from '../../model/graph.ts';
import type { Revision } from '../../model/run.ts';
import type { Decided, Turn } from '../attempt.ts';
import { plainCourse, recordEnding, runItem } from '../item.ts';
import { land } from './branch.ts';
import type { GraphInput } from './input.ts';
import type { ItemEnding } from './messages.ts';

/**
 * When `complete` found that the branch and its target no longer work together, a player brings them together. The
 * result lands as a merge of the two. A branch that has moved since is left for `complete` to look at again.
 */
export async function catchUp(
  steps: GraphSteps,
  input: GraphInput,
  head: string,
): Promise<{ head: string; failure?: [string, ItemEnding] }> {
  const { divergence } = input.progress;
  if (divergence?.head !== head) return { head };
  const { item, base, commit, feedback } = divergence;
  let now = head;

  async function landMerge({ key, number }: Turn, approved: Decided): Promise<Decided> {
    const merge = await steps.join({ key: `${key}/join`, item, commit: approved.commit, parents: [head, base] });
    const { notes, decision } = approved;
    const result = await land(steps, input, {
      item: item.id,
      turn: number,
      key,
      base: head,
      commit: merge,
      notes,
      decision,
    });
    now = result.head;
    const summary = `${input.branch} was moved meanwhile. Run \`autobuild complete ${input.id}\` again.`;
    return result.landed ? approved : { ...approved, decision: { kind: 'error', summary } };
  }

  await steps.record({ key: `${item.id}/planned`, milestone: { type: 'item.planned', item } });
  const first: Revision = { number: 0, turn: 1, begin: 'play', base, commit, feedback, notes: [], extraTurns: 0 };
  const revised = input.revisions[item.id];
  const revision = revised?.commit ? revised : { ...first, number: revised?.number ?? 0 };
  const result = await runItem(steps, { item, base, revision }, { ...plainCourse(steps), land: landMerge });
  if (result.outcome === 'approved') {
    await steps.retire({ key: `${item.id}/retire`, item });
    return { head: now };
  }
  await recordEnding(steps, item, result);
  return { head: now, failure: [item.id, result] };
}
