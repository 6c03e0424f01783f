import { Fault } from '../model/fault.ts';
import { someOf } from '../model/names.ts';
import { headOf, type RunState } from '../model/state.ts';
import { readRun } from '../runs/read.ts';
import { claimRun, type Run, reopenRun } from '../runs/run.ts';
import { paint, plain, section } from '../views/style.ts';
import { resumeCommand, shellWord } from '../views/words.ts';
import { openUsersRepository, type Repository } from '../workspace/repository.ts';
import type { MergePlan } from './complete/merge.ts';
import { doPaperwork, type Paperwork, paperworkOf } from './complete/paperwork.ts';
import { type CommonFlags, printResult } from './output.ts';

interface Flags extends CommonFlags {
  dryRun?: boolean;
  force?: boolean;
  merge?: boolean;
  pr?: boolean;
  sandbox?: boolean;
}

/** How the branch was handed over, for a person and for a program. */
interface Delivery {
  lines: string[];
  next: string[];
  json: object;
}

export async function run(id: string, flags: Flags): Promise<number> {
  const repository = await openUsersRepository(process.cwd());
  const { root } = repository;
  const state = readRun(root, id);
  const planned = paperworkOf(root, state);
  refuseUnfinished(state, planned, flags);
  // The files come last, so that a delivery that fails has changed nothing.
  const delivery = await deliver(repository, state, flags);
  const paperwork = flags.dryRun ? planned : doPaperwork(root, paperworkOf(root, state));
  const next = delivery.next.map((command) => `  ${paint('cyan', command)}`);
  const lines = [...delivery.lines, ...account(paperwork, flags)].map(plain);
  const { kind, outcome, branch } = state;
  const result = { id, kind, outcome, branch, commit: headOf(state), dryRun: flags.dryRun === true, merged: false };
  printResult(flags, [...lines, ...section('Next', next)].join('\n'), { ...result, ...paperwork, ...delivery.json });
  return 0;
}

function refuseUnfinished(state: RunState, { open }: Paperwork, { force }: Flags): void {
  const { id, kind, outcome } = state;
  if (kind === 'plan') throw new Fault('invalid', `${id} only made a plan. ${state.message ?? ''}`);
  if (outcome === 'running')
    throw new Fault('environment', `${id} is still running. Wait for it, or end it with \`autobuild stop ${id}\`.`);
  const approved = outcome === 'approved' || outcome === 'done';
  if (force || (approved && open.length === 0)) return;
  const why = approved ? 'is not whole' : `ended ${outcome}`;
  const left = open.length > 0 ? ` Not finished: ${someOf(open)}.` : '';
  throw new Fault(
    'environment',
    `${id} ${why}.${left} Go on with \`${resumeCommand(state)}\`, or pass --force to complete it as it is.`,
  );
}

async function deliver(repository: Repository, state: RunState, flags: Flags): Promise<Delivery> {
  if (flags.merge) return mergeIntoTarget(repository, state, flags);
  if (flags.pr) {
    const { openPullRequest } = await import('./github/pull-request.ts');
    return { ...(await openPullRequest(repository, state, flags)), next: [] };
  }
  const mergeCommand = `git merge --no-ff ${shellWord(state.branch)}`;
  const lines = [`The work is on ${state.branch}${state.target ? `, which began on ${state.target}` : ''}.`];
  return { lines, next: [mergeCommand, cleanupCommand(state)], json: { mergeCommand } };
}

async function mergeIntoTarget(repository: Repository, state: RunState, flags: Flags): Promise<Delivery> {
  const { planMerge, merge } = await import('./complete/merge.ts');
  const plan = await planMerge(repository, state);
  const { target, conflicts } = plan;
  if (flags.dryRun) return { lines: [forecast(state, plan)], next: [], json: { target, conflicts } };
  const mergeCommit = await asWriter(repository, state, (opened) => merge(repository, opened, plan, flags));
  const line = plan.needless
    ? `${target} already has all of ${state.branch}.`
    : `Merged ${state.branch} into ${target}, as ${mergeCommit.slice(0, 10)}.`;
  return { lines: [line], next: [cleanupCommand(state)], json: { merged: true, target, mergeCommit } };
}

async function asWriter<T>(repository: Repository, { id }: RunState, work: (run: Run) => Promise<T>): Promise<T> {
  const { folder, release } = claimRun(repository, id);
  const opened = reopenRun(folder);
  try {
    if (!opened) throw new Fault('missing', `There is no run ${id}.`);
    return await work(opened);
  } finally {
    opened?.close();
    release();
  }
}

function forecast({ branch }: RunState, { target, needless, unchecked, conflicts }: MergePlan): string {
  if (needless) return `${target} already has all of ${branch}.`;
  if (conflicts.length > 0) return `${branch} conflicts with ${target} in ${someOf(conflicts)}, so this would stop.`;
  return `Would merge ${branch} into ${target}${unchecked ? ', if the two together pass the gates' : ''}.`;
}

function account({ tasks, feature, open }: Paperwork, { dryRun }: Flags): string[] {
  return [
    ...tasks.map(({ id, to }) => `${dryRun ? 'Would complete' : 'Completed'} ${id}: ${to}`),
    ...(feature ? [`${dryRun ? 'Would archive' : 'Archived'} ${feature}`] : []),
    ...(open.length > 0 ? [`Not finished, and left as they are: ${someOf(open)}`] : []),
    ...(tasks.length > 0 && !dryRun ? ['The changes to these files are yours to commit.'] : []),
  ];
}

function cleanupCommand({ id }: RunState): string {
  return `autobuild worktree cleanup ${shellWord(id)}`;
}
