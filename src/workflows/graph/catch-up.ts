import type { GraphSteps } from '../../model/graph.ts';
import type { Revision } from '../../model/run.ts';
import type { Decided, Turn } from '../attempt.ts';
import { plainCourse, recordEnding, runItem } from '../item.ts';
import { type Branch, land } from './branch.ts';
import type { GraphInput } from './input.ts';
import type { ItemEnding } from './messages.ts';

interface CaughtUp extends Branch {
  failure?: [id: string, ending: ItemEnding];
}

/**
 * When `complete` found that the branch and its target no longer work together, a player brings them together. The
 * result lands as a merge of the two. A branch that has moved since is left for `complete` to look at again.
 */
export async function catchUp(steps: GraphSteps, input: GraphInput, branch: Branch): Promise<CaughtUp> {
  const { divergence } = input.progress;
  if (divergence?.head !== branch.head) return branch;
  const { item, head, base, commit, feedback } = divergence;
  const landed = [...branch.landed];

  async function landMerge({ key, number: turn }: Turn, approved: Decided): Promise<Decided> {
    const { notes, decision } = approved;
    const merge = await steps.join({ key: `${key}/join`, item, commit: approved.commit, parents: [head, base] });
    const landing = { item: item.id, turn, key, base: head, commit: merge, notes, decision };
    if ((await land(steps, input, landing)).landed) {
      landed.push(landing);
      return approved;
    }
    const summary = `${input.branch} was moved meanwhile. Run \`autobuild complete ${input.id}\` again.`;
    return { ...approved, decision: { kind: 'error', summary } };
  }

  await steps.record({ key: `${item.id}/planned`, milestone: { type: 'item.planned', item } });
  const first: Revision = { number: 0, turn: 1, begin: 'play', base, commit, feedback, notes: [], extraTurns: 0 };
  const revised = input.revisions[item.id];
  const revision = revised?.commit ? revised : { ...first, number: revised?.number ?? 0 };
  const result = await runItem(steps, { item, base, revision }, { ...plainCourse(steps), land: landMerge });
  if (result.outcome !== 'approved') {
    await recordEnding(steps, item, result);
    return { ...branch, failure: [item.id, result] };
  }
  await steps.retire({ key: `${item.id}/retire`, item });
  return { head: landed.at(-1)?.commit ?? head, landed };
}
