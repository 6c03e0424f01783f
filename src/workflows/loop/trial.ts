import { complaintsOf, type Decision, type Feedback } from '../../model/decision.ts';
import { type Evidence, failedGates } from '../../model/evidence.ts';
import { bestReading, type Iteration, type LoopPlan } from '../../model/loop.ts';
import type { Crash, SignalResult } from '../../model/loop-steps.ts';
import { describeComparison } from '../../model/loop-words.ts';
import type { Steps } from '../../model/steps.ts';
import { oneLine } from '../../model/text.ts';
import { type Attempt, attempt, type Turn, type Work } from '../attempt.ts';
import { insist } from '../insist.ts';
import { keyOf } from '../item.ts';
import { review } from '../judge.ts';
import { seriousIssues } from '../verdict-rules.ts';
import { type Loop, signalInput } from './progress.ts';

/** Work that fails one of these is not worth running. */
const PATH_GATES = ['change', 'scope', 'protect'];
const TESTS = /(?<![a-z])(?:test|spec)s?(?![a-z])/i;
/** A smaller gain must be worth its complexity. A larger one is kept whatever it costs. */
const MARGINAL_GAIN = 0.05;
const WORTH = { id: 'AC-2', text: 'The gain, or the simplification, is worth whatever complexity the change adds.' };

/** What the signal says of a piece of work. */
export interface Observation extends Pick<Iteration, 'status' | 'reason' | 'reading' | 'comparison' | 'redTest'> {
  crash?: Crash;
  /** What the coach is shown, when that is not the work's own. */
  evidence?: Evidence;
}

/** A mode's way to look at work. Steps keyed with `key` run once for each commit. */
export interface Verifier {
  verify(turn: Turn, evidence: Evidence, key: string): Promise<Observation>;
  /** Lets through work on which a gate failed. */
  excuse?(turn: Turn, evidence: Evidence, key: string): Promise<Observation | undefined>;
  /** In place of the steps that an attempt usually takes. */
  steps?: Steps;
}

/** An experiment as it stands. */
export interface Trial extends Observation {
  turn: Turn;
  work: Work;
  /** The coach's. */
  decision?: Decision;
  /** It has had its one more try. */
  diagnosed?: boolean;
  revised?: boolean;
  /** An agent failed, which says nothing of the experiment and ends the run. */
  error?: string;
}

/** Implement and verify. */
export async function tryOut(loop: Loop, turn: Turn, verifier: Verifier): Promise<Trial> {
  return examine(loop, turn, await attempt(verifier.steps ?? loop.steps, turn), verifier);
}

/** Verifies an attempt. A crash goes to the diagnoser, whose fix the player tries once. */
export async function examine(loop: Loop, turn: Turn, work: Attempt, verifier: Verifier): Promise<Trial> {
  return mendCrash(loop, { turn, work, ...(await observe(loop, turn, work, verifier)) }, verifier);
}

/** The review. What the coach holds against the work goes back to the player once. */
export async function approve(loop: Loop, trial: Trial, verifier: Verifier): Promise<Trial> {
  const decision = await askCoach(loop, trial);
  if (decision.kind === 'approved') return { ...trial, decision };
  if (decision.kind === 'error') return { ...trial, error: decision.summary };
  const { verdict } = decision;
  const notWorthIt = verdict?.criteria.some(({ id, met }) => id === WORTH.id && !met) && !seriousIssues(verdict).length;
  if (decision.kind !== 'feedback' || notWorthIt || trial.revised) {
    const why = notWorthIt ? 'Not worth its complexity.' : 'The coach rejected it.';
    return { ...trial, decision, status: 'discard', reason: `${why} ${complaintOf(decision)}` };
  }
  const next = await again(loop, { ...trial, revised: true }, 'revised', decision.feedback, verifier);
  const mended = await mendCrash(loop, next, verifier);
  return mended.status === trial.status && !mended.error ? approve(loop, mended, verifier) : { ...mended, decision };
}

/** Runs the signal once, and has `interpret` say what its result means. */
export async function withSignal(
  loop: Loop,
  { turn, commit, key }: { turn: Turn; commit: string; key: string },
  interpret: (result: SignalResult) => Observation | Promise<Observation>,
): Promise<Observation> {
  const earlier = bestReading(loop.state);
  const result = await loop.steps.runSignal({ ...signalInput(loop, `${key}/signal`, turn), commit, earlier });
  return 'crash' in result ? crashed(result.crash) : { reading: result.reading, ...(await interpret(result)) };
}

export function crashed(crash: Crash): Observation {
  return { status: 'crash', reason: crash.reason, crash };
}

export function discarded(reason: string): Observation {
  return { status: 'discard', reason };
}

async function observe(
  loop: Loop,
  turn: Turn,
  work: Attempt,
  verifier: Verifier,
): Promise<Observation & Pick<Trial, 'error'>> {
  const { commit, decision, evidence } = work;
  const key = `${keyOf({ item: turn.item, revision: loop.input.revisions[turn.item.id] })}/${commit}`;
  if (!decision) return bentTest(loop.state.plan, work.evidence) ?? verifier.verify(turn, work.evidence, key);
  if (decision.kind === 'error') return { ...discarded(decision.summary), error: decision.summary };
  if (decision.kind !== 'feedback' || !evidence) return discarded(`The player was blocked: ${decision.summary}`);
  const rejected = discarded(complaintOf(decision));
  if (failedGates(evidence).some(({ name }) => PATH_GATES.includes(name))) return rejected;
  // A crash often breaks tests too, and is still a crash.
  return (await verifier.excuse?.(turn, evidence, key)) ?? withSignal(loop, { turn, commit, key }, () => rejected);
}

/** A test that was changed to suit the code is broken all the same, unless new behaviour or the tests are the work. */
function bentTest({ mode, scope }: LoopPlan, { gates }: Evidence): Observation | undefined {
  const mendsTests = scope.length > 0 && scope.every((glob) => TESTS.test(glob));
  if (mode === 'feature' || mode === 'prototype' || mendsTests) return undefined;
  const gate = gates.find(({ name, status }) => name === 'old-tests' && status === 'question');
  return gate && discarded(oneLine(complaintsOf({ gates: [gate] }).join(' '), 600));
}

async function mendCrash(loop: Loop, trial: Trial, verifier: Verifier): Promise<Trial> {
  const { turn, work, crash: run } = trial;
  if (!run || trial.diagnosed) return trial;
  const request = { role: 'diagnoser', purpose: 'diagnose', item: turn.item, turn: turn.number, run } as const;
  const subject = { base: work.base, commit: work.commit, command: loop.state.plan.signal.command };
  const answer = await insist(`${turn.key}/diagnose`, (key, retry) =>
    loop.steps.diagnose({ ...request, ...subject, key, retry }),
  );
  if (!('value' in answer)) return trial;
  const { cause, fix } = answer.value;
  const feedback = {
    points: [run.reason, `The likely cause: ${cause}`, `The suggested fix: ${fix}`],
    advice: [{ heading: 'What the signal printed', blob: run.output }],
  };
  const usual = verifier.steps ?? loop.steps;
  const steps: Steps = { ...usual, play: (input) => usual.play({ ...input, purpose: 'fix' }) };
  const next = await again(loop, { ...trial, diagnosed: true }, 'diagnosed', feedback, { ...verifier, steps });
  const crash = next.work.commit === work.commit ? run : next.crash;
  return crash ? { ...next, ...crashed(crash), reason: `${crash.reason} ${oneLine(cause)}` } : next;
}

async function again(
  loop: Loop,
  { turn: last, work: { commit, notes, evidence }, diagnosed, revised }: Trial,
  name: 'diagnosed' | 'revised',
  feedback: Feedback | undefined,
  verifier: Verifier,
): Promise<Trial> {
  const turn: Turn = { ...last, key: `${last.key}/${name}`, begin: 'play', commit, notes, evidence, feedback };
  const work = await attempt(verifier.steps ?? loop.steps, turn);
  return { turn, work, diagnosed, revised, ...(await observe(loop, turn, work, verifier)) };
}

function askCoach(
  { steps, state }: Loop,
  { turn, work, comparison, evidence = work.evidence }: Trial,
): Promise<Decision> {
  if (!evidence) throw new Error(`${turn.item.id} was not checked, so it cannot be reviewed.`);
  if (!comparison) return review(steps, turn, evidence);
  const marginal =
    state.plan.mode === 'optimize' && (comparison.verdict !== 'better' || (comparison.gain ?? 1) < MARGINAL_GAIN);
  const item = marginal ? { ...turn.item, criteria: [...turn.item.criteria, WORTH] } : turn.item;
  const measured = { heading: 'What the harness measured', text: describeComparison(state.plan.signal, comparison) };
  return review(steps, { ...turn, item }, evidence, [measured]);
}

function complaintOf({ summary, feedback }: Decision): string {
  return oneLine(complaintsOf(feedback).join(' ') || summary, 600);
}
