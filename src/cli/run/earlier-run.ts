import { existsSync } from 'node:fs';
import { Fault } from '../../model/fault.ts';
import type { RunKind } from '../../model/run.ts';
import { fold, type RunState } from '../../model/state.ts';
import { count } from '../../model/text.ts';
import { readJournal } from '../../runs/journal.ts';
import { type Run, reopenRun } from '../../runs/run.ts';
import { worktreeOf } from '../../steps/worktrees.ts';
import { resultOf } from '../../views/result.ts';
import { resolveCommit } from '../../workspace/commits.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RunFlags } from './definition.ts';
import { atTerminal, choose } from './person.ts';

/** These describe one invocation. A resumed run remembers every other flag. */
const PASSING = ['json', 'verbose', 'resume', 'fresh', 'yes', 'sandbox', 'task', 'planOnly', 'cluster', 'base'];
/** Typing one of a pair forgets the other. */
const OPPOSITES: Record<string, string> = { preLoop: 'enablePreLoop', enablePreLoop: 'preLoop' };

/** The run to go on with, `fresh` to start one, or `cancel`. */
export async function earlierRun(folder: string, kind: RunKind, flags: RunFlags): Promise<Run | 'fresh' | 'cancel'> {
  if (!flags.resume) refuseIfOnCluster(replacedRun(folder));
  const run = flags.fresh ? undefined : reopenRun(folder);
  if (!run) return 'fresh';
  const { state } = run;
  if (state.kind !== kind)
    throw new Fault('invalid', `${state.id} is the id of a ${state.kind} run. Pass --fresh to replace it.`);
  const choice = flags.resume ? 'resume' : await askWhatToDo(state);
  if (choice === 'resume') return run;
  run.close();
  return choice;
}

export function mergeFlags<Flags extends RunFlags>(typed: Flags, earlier: RunState | undefined): Flags {
  // Attaching to a run on a cluster changes nothing about it.
  if (earlier?.dispatch) return { ...(earlier.flags as Flags), json: typed.json, verbose: typed.verbose };
  const overruled = Object.keys(typed).map((name) => OPPOSITES[name]);
  const kept = Object.entries(earlier?.flags ?? {}).filter(
    ([name]) => !PASSING.includes(name) && !overruled.includes(name),
  );
  return { ...Object.fromEntries(kept), ...typed };
}

/** The state of a run that is about to be replaced. A damaged journal must not stand in the way of that. */
export function replacedRun(folder: string): RunState | undefined {
  try {
    return fold(readJournal(folder).entries);
  } catch {
    return undefined;
  }
}

/** Removes a run's worktrees, once all that is in them and on their branches is reachable for good. */
export async function removeWorktrees(
  workspace: Workspace,
  state: RunState,
): Promise<{ path: string; saved?: string }[]> {
  const begun = [...state.items.values()].filter(({ outcome }) => outcome !== 'pending');
  const all = [...begun.map(({ item }) => worktreeOf(workspace, item)), workspace.worktree(state.id)];
  const removed = [];
  for (const worktree of new Map(all.map((each) => [each.path, each])).values()) {
    const tip = await resolveCommit(workspace.repository, `refs/heads/${worktree.branch}`);
    if (tip) await workspace.keep(tip);
    if (existsSync(worktree.path)) removed.push({ path: worktree.path, ...(await worktree.remove()) });
  }
  return removed;
}

function refuseIfOnCluster(state: RunState | undefined): void {
  if (!state?.dispatch) return;
  const advice = `Pass --resume to attach to it, or end it with \`autobuild stop ${state.id}\`.`;
  throw new Fault('invalid', `${state.id} is on the cluster at ${state.dispatch.address}. ${advice}`);
}

async function askWhatToDo(state: RunState): Promise<'resume' | 'fresh' | 'cancel'> {
  const { turns, agentCalls } = resultOf(state);
  if (state.outcome === 'error' && agentCalls === 0) return 'fresh';
  const situation = `An earlier run of ${state.id} ended ${state.outcome} after ${count(turns, 'turn')}.`;
  if (!atTerminal()) {
    throw new Fault(
      'invalid',
      `${situation} Pass --resume to go on with it, or --fresh to start again; its work stays reachable.`,
    );
  }
  const choice = await choose(situation, [
    { value: 'resume', label: 'Resume', hint: 'go on from where it stopped' },
    { value: 'fresh', label: 'Fresh', hint: 'start again; its work stays reachable' },
    { value: 'cancel', label: 'Cancel', hint: 'change nothing' },
  ] as const);
  return choice ?? 'cancel';
}
