import type { Samples } from '../../model/loop-steps.ts';
import type { Ending } from '../../model/run.ts';
import { measure, readingOf } from './optimize.ts';
import { type Loop, ruleOf } from './progress.ts';
import { compare, leadersOf } from './statistics.ts';
import { approve, crashed, type Trial, type Verifier } from './trial.ts';
import { agentFailure, endingOf, mustRun, settleVariant, writeVariants } from './variants.ts';

/** Candidates side by side. Only one that clearly leads is reviewed, and it wins if it is approved. */
export async function abTest(loop: Loop): Promise<Ending> {
  const brief = {
    type: 'perf',
    prompt: 'loop-candidate',
    criterion: 'Behaviour is unchanged, and the change honestly does this',
  };
  const verifier = mustRun(loop, 'scored');
  const trials = await writeVariants(loop, 'ab', brief, verifier);
  const leaders = await findLeaders(loop, trials, verifier);
  const failure = await agentFailure(loop, trials);
  if (failure) return failure;

  const winner = leaders.length === 1 ? leaders[0] : undefined;
  for (const trial of trials) {
    const leads = leaders.includes(trial);
    await settleVariant(loop, trial, leads, trial === winner ? 'winner' : leads ? 'tied' : 'drop');
  }
  await handOver(loop, winner);
  if (leaders.length === 0) return { outcome: 'stalled', message: 'No candidate could be measured and approved.' };
  return endingOf(loop, trials, verdictOn(leaders));
}

/** Brings `trials` up to date as it goes. A candidate that changes or drops out makes for a new race. */
async function findLeaders(loop: Loop, trials: Trial[], verifier: Verifier): Promise<Trial[]> {
  while (!trials.some(({ error }) => error)) {
    const leaders = await race(loop, trials);
    const [leader] = leaders;
    if (!leader || leaders.length > 1 || leader.decision) return leaders;
    trials[trials.indexOf(leader)] = await approve(loop, leader, verifier);
  }
  return [];
}

/** Measures the base and every candidate that runs, interleaved. */
async function race(loop: Loop, trials: Trial[]): Promise<Trial[]> {
  const runners = trials.filter(({ status }) => status === 'scored');
  if (runners.length === 0) return [];
  const commits = [loop.input.base, ...runners.map(({ work }) => work.commit)];
  const key = `race/${commits.map((commit) => commit.slice(0, 12)).join('-')}`;
  const measured = await measure(loop, { key, goal: 'winner', commits }, loop.state.baseline);
  if ('crash' in measured) {
    for (const trial of runners)
      if (trial.work.commit === measured.commit) Object.assign(trial, crashed(measured.crash));
    return race(loop, trials);
  }
  for (const [index, trial] of runners.entries()) Object.assign(trial, scoreOf(loop, measured, index + 1));
  return leadersOf(measured, ruleOf(loop)).flatMap((index) => runners[index - 1] ?? []);
}

function scoreOf(loop: Loop, measured: Samples, index: number): Pick<Trial, 'comparison' | 'reading'> {
  const comparison = compare(measured, ruleOf(loop), [0, index]);
  return { comparison, reading: readingOf(loop, measured.samples[index], comparison.after) };
}

async function handOver({ steps, input }: Loop, winner: Trial | undefined): Promise<void> {
  const commit = winner?.work.commit ?? input.base;
  const branch = winner?.turn.item.worktree?.branch ?? input.branch;
  await steps.moveRun({ key: `winner/${commit}`, commit });
  await steps.record({ key: `winner/${commit}/named`, milestone: { type: 'run.advanced', commit, branch } });
}

function verdictOn(leaders: Trial[]): string {
  const branches = leaders.map(({ turn }) => turn.item.worktree?.branch).join(', ');
  if (leaders.length > 1)
    return `There is no clear winner. These cannot be told apart, and were not reviewed: ${branches}.`;
  const beatsBase = leaders[0]?.comparison?.verdict === 'better';
  return `The winner is ${branches}.${beatsBase ? '' : ' It is not measurably better than the base.'}`;
}
