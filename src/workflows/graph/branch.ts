import type { GraphSteps, Landing } from '../../model/graph.ts';
import type { Progress } from '../../model/graph-progress.ts';
import type { RunInput } from '../../model/run.ts';

export interface Branch {
  head: string;
  /** In order, with one that a kill had cut short. */
  landed: Landing[];
}

/** Makes the run's branch or finds it again, after finishing a landing that was cut short. */
export async function openBranch(steps: GraphSteps, input: RunInput, progress: Progress): Promise<Branch> {
  const { branch, resumes } = input;
  const { unfinished } = progress;
  const recovered = unfinished && (await land(steps, input, unfinished)).landed ? [unfinished] : [];
  const landed = [...progress.landed, ...recovered];
  const known = recovered[0]?.commit ?? progress.head;
  const key = `branch/${resumes}`;
  const head = await steps.openBranch({ key, branch, commit: known ?? input.base, adopt: !!known, vital: true });
  await steps.record({ key: `${key}/opened`, milestone: { type: 'run.advanced', commit: head } });
  return { head, landed };
}

/** The intent, the compare-and-swap, and then all that follows from it. `item.landed` is last, and closes it. */
export async function land(
  steps: GraphSteps,
  { branch, resumes }: RunInput,
  landing: Landing,
): Promise<{ landed: boolean; head: string }> {
  const { item, turn, base, commit, decision } = landing;
  const key = `${landing.key}/onto-${base}`;
  await steps.record({ key: `${key}/landing-${resumes}`, milestone: { ...landing, type: 'item.landing' } });
  const result = await steps.land({ key: `${key}/land`, branch, base, commit, vital: true });
  if (!result.landed) return result;
  const reason = decision.summary;
  await steps.record({ key: `${key}/advanced`, milestone: { type: 'run.advanced', commit } });
  await steps.record({ key: `${landing.key}/decided`, milestone: { type: 'turn.decided', item, turn, decision } });
  await steps.record({
    key: `${key}/ended-${resumes}`,
    milestone: { type: 'item.ended', item, outcome: 'approved', reason, landed: true },
  });
  // Only now: the worktree of an item that has not ended must match its recorded base.
  await steps.record({ key: `${key}/moved`, milestone: { type: 'item.moved', item, base, commit } });
  await steps.record({ key: `${key}/landed`, milestone: { type: 'item.landed', item, commit } });
  return { landed: true, head: commit };
}
