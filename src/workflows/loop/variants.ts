import type { Iteration } from '../../model/loop.ts';
import type { Ending } from '../../model/run.ts';
import { count } from '../../model/text.ts';
import { type Attempt, attempt, type Turn } from '../attempt.ts';
import { type Brief, beginExperiment, closeItem, itemIdOf, logIteration } from './experiment.ts';
import { type Loop, startTimer } from './progress.ts';
import { failItem } from './sequence.ts';
import { examine, type Trial, type Verifier, withSignal } from './trial.ts';

const PLAYERS_AT_ONCE = 4;

/** A variant only has to run. */
export async function prototype(loop: Loop): Promise<Ending> {
  const brief = { type: 'proto', prompt: 'loop-prototype', criterion: 'The signal runs, and shows this variant' };
  const trials = await writeVariants(loop, 'proto', brief, mustRun(loop, 'keep'));
  const failure = await agentFailure(loop, trials);
  if (failure) return failure;
  for (const trial of trials) await settleVariant(loop, trial, trial.status === 'keep');
  const running = trials.filter(({ status }) => status === 'keep').length;
  if (running === 0) return { outcome: 'stalled', message: 'No variant runs.' };
  return endingOf(loop, trials, `${count(running, 'variant runs', 'variants run')}. Pick one by merging its branch.`);
}

export function mustRun(loop: Loop, status: Iteration['status']): Verifier {
  return { verify: (turn, { commit }, key) => withSignal(loop, { turn, commit, key }, () => ({ status })) };
}

/** Each idea on a branch of its own: written side by side, then verified one at a time, so that the machine is quiet. */
export async function writeVariants(loop: Loop, prefix: string, brief: Brief, verifier: Verifier): Promise<Trial[]> {
  const { steps, input } = loop;
  const pending = (await namedIdeas(loop, prefix)).entries();
  const outOfTime = await startTimer(loop);
  const written: { turn: Turn; work: Attempt }[] = [];
  async function writeOneByOne(): Promise<void> {
    for (const [index, { idea, branch }] of pending) {
      const number = index + 1;
      if (number > PLAYERS_AT_ONCE && !input.announced[itemIdOf(number)] && (await outOfTime(number))) continue;
      const worktree = { name: `${input.id}-${number}`, branch };
      const turn = await beginExperiment(loop, number, idea, { ...brief, worktree });
      written.push({ turn, work: await attempt(steps, turn) });
    }
  }
  await Promise.all(Array.from({ length: PLAYERS_AT_ONCE }, writeOneByOne));
  const trials: Trial[] = [];
  for (const { turn, work } of written.sort((one, other) => one.turn.number - other.turn.number))
    trials.push(await examine(loop, turn, work, verifier));
  return trials;
}

export async function agentFailure(loop: Loop, trials: Trial[]): Promise<Ending | undefined> {
  const [message] = await Promise.all(trials.filter(({ error }) => error).map((trial) => failItem(loop, trial)));
  return message ? { outcome: 'error', message } : undefined;
}

/** Logs a variant and frees its branch, or deletes it. Its commit stays reachable either way. */
export async function settleVariant(
  loop: Loop,
  trial: Trial,
  stays: boolean,
  standing?: Iteration['standing'],
): Promise<void> {
  const { turn, work, status } = trial;
  const { worktree } = turn.item;
  const key = `${turn.key}/${work.commit}/${status}-${standing ?? stays}`;
  await closeItem(loop, trial, key, stays);
  if (worktree) await loop.steps.dropWorktree({ key: `${key}/drop`, worktree, commit: work.commit, stays });
  // A later race gives a new figure, and the table must not mix races.
  await logIteration(loop, trial, `${key}/${trial.reading?.metric}`, {
    branch: worktree?.branch,
    dropped: !stays,
    standing,
  });
}

/** Done only when a limit has left no idea out. */
export function endingOf({ state }: Loop, trials: Trial[], message: string): Ending {
  const left = state.plan.experiments.filter((idea) => !trials.some(({ turn }) => turn.item.title === idea)).length;
  if (left === 0) return { outcome: 'done', message };
  return { outcome: 'max_turns', message: `${message} A limit left ${count(left, 'experiment')} untried.` };
}

/** Those that were begun before a resume keep their numbers and their branches. */
async function namedIdeas({ steps, state, input }: Loop, prefix: string): Promise<{ idea: string; branch?: string }[]> {
  const begun = Object.values(input.announced).map(({ title, worktree }) => ({
    idea: title,
    branch: worktree?.branch,
  }));
  const room = Math.max(0, (input.limits.maxIterations ?? Number.POSITIVE_INFINITY) - begun.length);
  const ideas = state.plan.experiments.filter((idea) => !begun.some((each) => each.idea === idea)).slice(0, room);
  const taken = begun.flatMap(({ branch }) => branch ?? []);
  const branches = await steps.nameBranches({ key: `branches/${input.resumes}`, prefix, ideas, taken });
  return [...begun, ...ideas.map((idea, index) => ({ idea, branch: branches[index] }))];
}
