import { type Iteration, iterationsOf } from '../../model/loop.ts';
import { describeIteration } from '../../model/loop-words.ts';
import type { Ending } from '../../model/run.ts';
import { count } from '../../model/text.ts';
import type { Turn } from '../attempt.ts';
import { insist } from '../insist.ts';
import { type Brief, beginExperiment, closeItem, itemIdOf, logIteration, remember, subjectOf } from './experiment.ts';
import { announce, bestCommit, type Loop, startTimer } from './progress.ts';
import { approve, type Trial, tryOut, type Verifier } from './trial.ts';

const PLATEAU = 5;
/** How much of the log and the notes the planner reads. */
const RECENT_LINES = 100;

/** How one of the modes that go on from the best commit so far differs from the others. */
export interface Strategy extends Verifier {
  brief: Brief;
  /** Says so when the mode's own stop condition holds. */
  reached(ideasLeft: number): string | undefined;
  /** What to try instead of the next idea on the list. */
  idea?: string;
  /** What to try when the planner has nothing either. */
  lastResort?: string;
}

/** One experiment after another, each kept or discarded, until a stop condition holds. */
export async function iterate(loop: Loop, strategyOf: (loop: Loop) => Strategy): Promise<Ending> {
  const { state, input } = loop;
  const earlier = iterationsOf(state);
  for (const iteration of earlier) remember(loop, iteration);
  const interrupted = input.announced[itemIdOf(earlier.length + 1)]?.title;
  const ideas = untried([...state.plan.experiments, ...state.proposed], earlier, interrupted);
  const outOfTime = await startTimer(loop);
  const giveUp = (outcome: Ending['outcome'], message: string): Ending => ({
    outcome: state.plan.mode === 'optimize' ? 'done' : outcome,
    message,
  });

  for (let number = earlier.length + 1; ; number++) {
    const strategy = strategyOf(loop);
    let idea = input.announced[itemIdOf(number)]?.title;
    if (idea === undefined) {
      const reached = strategy.reached(ideas.length);
      if (reached) return { outcome: 'done', message: reached };
      if (state.misses.inARow >= PLATEAU) return giveUp('stalled', `A plateau: ${PLATEAU} discards in a row.`);
      if (number > (input.limits.maxIterations ?? number))
        return giveUp('max_turns', `It has used its ${count(number - 1, 'iteration')}.`);
      if (await outOfTime(number)) return giveUp('max_turns', 'Its time is up.');
      if (!strategy.idea && ideas.length === 0) ideas.push(...(await moreIdeas(loop, number)));
      idea = strategy.idea ?? ideas.shift() ?? strategy.lastResort;
      if (idea === undefined) return giveUp('stalled', 'Out of ideas: the planner proposed nothing new.');
    }
    const error = await runExperiment(loop, await beginExperiment(loop, number, idea, strategy.brief), strategy);
    if (error) return { outcome: 'error', message: error };
  }
}

/** Implement, verify, review only an improvement, then keep or discard. Returns what failed, if an agent did. */
async function runExperiment(loop: Loop, turn: Turn, verifier: Verifier): Promise<string | undefined> {
  const tried = await tryOut(loop, turn, verifier);
  const trial = tried.status === 'keep' ? await approve(loop, tried, verifier) : tried;
  if (trial.error) return failItem(loop, trial);
  const kept = trial.status === 'keep';
  await closeItem(loop, trial, turn.key, kept);
  await logIteration(loop, trial, turn.key, kept ? { commit: await keep(loop, trial) } : {});
  return undefined;
}

/** Leaves the item open, so that a resume tries it again. */
export async function failItem({ steps }: Loop, { turn, error: reason }: Trial): Promise<string | undefined> {
  await steps.record({
    key: `${turn.key}/failed`,
    milestone: { type: 'item.ended', item: turn.item.id, outcome: 'error', reason },
  });
  return reason;
}

async function keep({ steps, state }: Loop, { turn, work, redTest }: Trial): Promise<string> {
  const { key } = turn;
  const item = { ...turn.item, subject: subjectOf('test', state.plan, turn.item.title) };
  const commit = redTest
    ? await steps.reword({ key: `${key}/reword`, item, base: work.base, commit: work.commit })
    : work.commit;
  await steps.moveRun({ key: `${key}/keep`, commit });
  await steps.record({ key: `${key}/kept`, milestone: { type: 'run.advanced', commit } });
  return commit;
}

/** Asks the planner again, with the log. What was tried before is no idea, and neither is an answer that is of no use. */
async function moreIdeas(loop: Loop, number: number): Promise<string[]> {
  const { steps, state, input } = loop;
  const { plan } = state;
  const iterations = [...state.iterations.values()];
  const log = iterations.slice(-RECENT_LINES).map((iteration) => describeIteration(plan.signal, iteration));
  const request = {
    role: 'planner',
    purpose: 'rethink',
    turn: number,
    commit: bestCommit(loop),
    plan,
    log,
  } as const;
  const start = `ideas/${number}/${input.edition}`;
  const notes = loop.notes.slice(-RECENT_LINES);
  const answer = await insist(start, (key, retry) => steps.proposeIdeas({ ...request, notes, key, retry }));
  if (!('value' in answer)) {
    const text = `The planner gave no usable answer. ${answer.problems.join(' ')}`;
    await steps.record({ key: `${start}/failed`, milestone: { type: 'notice', level: 'warning', text } });
    return [];
  }
  // A slice that was discarded is still wanted, so it may come up again.
  const isNew = (idea: string): boolean =>
    !iterations.some(
      ({ description, status }) => description === idea && (plan.mode !== 'feature' || status === 'keep'),
    );
  const experiments = [...new Set(answer.value)].filter(isNew);
  if (experiments.length > 0) await announce(loop, `${start}/proposed`, { type: 'loop.proposed', experiments });
  return experiments;
}

/** The ideas that no iteration has taken. One that is listed twice is tried twice. */
function untried(ideas: string[], iterations: Iteration[], interrupted: string | undefined): string[] {
  const taken = new Map<string | undefined, number>([[interrupted, 1]]);
  for (const { description } of iterations) taken.set(description, (taken.get(description) ?? 0) + 1);
  return ideas.filter((idea) => {
    const times = taken.get(idea) ?? 0;
    taken.set(idea, times - 1);
    return times <= 0;
  });
}
