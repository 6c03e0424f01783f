import { gatherEvidence } from '../../evidence/gather.ts';
import { complaintsOf, type Feedback } from '../../model/decision.ts';
import { failedGates } from '../../model/evidence.ts';
import { Fault } from '../../model/fault.ts';
import { commitText } from '../../model/item.ts';
import { headOf, type RunState } from '../../model/state.ts';
import { bullets, oneLine } from '../../model/text.ts';
import { openBlobs } from '../../runs/blobs.ts';
import type { Run } from '../../runs/run.ts';
import type { Host } from '../../steps/context.ts';
import { togetherProfile } from '../../steps/graph/combine.ts';
import { plain } from '../../views/style.ts';
import { resumeCommand, shellWord } from '../../views/words.ts';
import { conflictFeedback, gateFeedback } from '../../workflows/graph/rework.ts';
import { commitTree, currentBranch, isAncestor, resolveCommit, treeOf } from '../../workspace/commits.ts';
import { type Merged, mergeCommits } from '../../workspace/merge.ts';
import { checkRoomToMerge, mergeIntoCheckout } from '../../workspace/merge-checkout.ts';
import type { Repository } from '../../workspace/repository.ts';
import { probeSandbox } from '../../workspace/sandbox.ts';
import { type CommonFlags, say } from '../output.ts';
import { createHost, resolveBase, settingsFor } from '../run/host.ts';
import { recordDivergence } from './divergence.ts';

const MAX_COMPLAINTS = 15;

/** What merging a run's branch into its target comes to. */
export interface MergePlan extends Merged {
  target: string;
  tip: string;
  head: string;
  /** The target has all of it already. */
  needless: boolean;
  /** The result is no commit that the run's gates have seen. */
  unchecked: boolean;
}

export async function planMerge(repository: Repository, state: RunState): Promise<MergePlan> {
  const [current, tip, branchTip] = await Promise.all([
    currentBranch(repository),
    resolveBase(repository, undefined),
    resolveCommit(repository, `refs/heads/${state.branch}`),
  ]);
  const target = state.target ?? current;
  if (!target) throw new Fault('environment', `Check out the branch to merge ${state.id} into. Nothing was changed.`);
  if (current !== target) {
    const advice = `Run \`git switch ${shellWord(target)}\` first, or merge ${state.branch} yourself.`;
    throw new Fault('environment', `${state.id} began on ${target}, which is not checked out. ${advice}`);
  }
  const head = branchTip ?? headOf(state);
  const [merged, tipTree, checkedTree, contained] = await Promise.all([
    mergeCommits(repository, tip, head),
    treeOf(repository, tip),
    treeOf(repository, headOf(state)),
    isAncestor(repository, head, tip),
  ]);
  const needless = contained || (merged.conflicts.length === 0 && merged.tree === tipTree);
  if (!needless && merged.conflicts.length === 0) await checkRoomToMerge(repository, { tip, tree: merged.tree });
  return { ...merged, target, tip, head, needless, unchecked: !needless && merged.tree !== checkedTree };
}

/** Returns the target's new tip. A conflict or a failed gate is noted in the run, for `--resume`, and refused. */
export async function merge(
  repository: Repository,
  run: Run,
  plan: MergePlan,
  flags: CommonFlags & { sandbox?: boolean },
): Promise<string> {
  const { id, title, branch } = run.state;
  const { tip, head, tree } = plan;
  if (plan.needless) return tip;
  if (plan.unchecked || plan.conflicts.length > 0) {
    const host = hostFor(repository, run, flags);
    const commit = await commitTree(repository, {
      tree,
      parents: [tip],
      message: `${id} together with ${plan.target}`,
    });
    const feedback = plan.conflicts.length > 0 ? conflictFeedback(plan) : await failures(host, plan, commit, flags);
    if (feedback) {
      await recordDivergence(run, host, { target: plan.target, head, base: tip, commit, feedback });
      throw refusal(run.state, plan, feedback);
    }
    const moved =
      (await currentBranch(repository)) !== plan.target || (await resolveCommit(repository, 'HEAD')) !== tip;
    if (moved) throw new Fault('environment', `${plan.target} moved while the gates ran. Run this again.`);
  }
  const message = `Merge ${branch}: ${commitText(oneLine(title, 60))}`;
  return mergeIntoCheckout(repository, { tip, commit: head, tree, message });
}

/** A run that went without the sandbox is checked without it. */
function hostFor(repository: Repository, { state, folder }: Run, flags: { sandbox?: boolean }): Host {
  const sandbox = flags.sandbox ?? state.settings.project.sandbox.enabled;
  const settings = settingsFor(repository, state.kind, { sandbox }, state);
  return createHost(repository, { runId: state.id, runBase: state.base, folder, settings, blobs: openBlobs(folder) });
}

async function failures(
  host: Host,
  plan: MergePlan,
  commit: string,
  flags: CommonFlags,
): Promise<Feedback | undefined> {
  const { workspace, blobs, settings } = host;
  say(flags, plain(`The merge into ${plan.target} is not what the run checked, so it goes through the gates first.`));
  if (settings.project.sandbox.enabled) await probeSandbox();
  const context = { workspace, blobs, signal: new AbortController().signal, onActivity: (): void => {} };
  const profile = togetherProfile({ tests: 'if-any' });
  const gates = failedGates(
    await gatherEvidence(context, { base: plan.tip, commit, profile, mode: 'standard', moved: true }),
  );
  return gates.length > 0 ? gateFeedback(gates) : undefined;
}

function refusal(state: RunState, { target }: MergePlan, feedback: Feedback): Fault {
  const what = feedback.conflicts ? `conflicts with ${target}` : `fails its gates together with ${target}`;
  const next =
    state.kind === 'loop'
      ? `Merge ${target} into it in ${state.worktree}, and run this again.`
      : `This gives it to a player, after which you can complete it:\n  ${resumeCommand(state)}`;
  const complaints = bullets(complaintsOf(feedback).slice(0, MAX_COMPLAINTS));
  return new Fault('environment', `${state.branch} ${what}, so nothing was changed.\n${complaints}\n${next}`);
}
