import {
  type AppLease,
  belongsOnServer,
  type Evaluation,
  type FlowResult,
  isEssential,
  type Side,
  type Sprint,
  type Trial,
} from '../../model/build.ts';
import type { BuildSteps, KeptFlow } from '../../model/build-steps.ts';
import { flowProblem, trialProblems } from '../../model/build-text.ts';
import type { Decision, Feedback } from '../../model/decision.ts';
import { type Evidence, questionsOf } from '../../model/evidence.ts';
import type { Section } from '../../model/item.ts';
import type { Agenda, Review } from '../../model/steps.ts';
import { bullets, fenced, oneLine } from '../../model/text.ts';
import type { Verdict } from '../../model/verdict.ts';
import type { Turn } from '../attempt.ts';
import { judge } from '../judge.ts';
import { decisionFrom, scoreOf, unsupportedClaims } from '../verdict-rules.ts';
import { openFailures, stillOwed } from './failed-flows.ts';
import { dimensionsOf, standing, weigh } from './pass-rules.ts';

export interface Round {
  steps: BuildSteps;
  sprint: Sprint;
  turn: Turn;
  evidence: Evidence;
  /** The whole project's. */
  type: Side;
  needsServer: boolean;
  /** Those of the sprints that it stands on. */
  kept: KeptFlow[];
  /** This sprint's scored rounds so far. */
  rounds: Evaluation[];
}

/** There is no evaluation when the coach gave no usable verdict. */
export interface Judged {
  decision: Decision;
  evaluation?: Evaluation;
}

/** Start the app and replay what has passed before; only then ask the coach, and run its flows. */
export async function evaluate(round: Round): Promise<Judged> {
  const { steps, sprint, turn, evidence, needsServer, kept } = round;
  const { commit } = evidence;
  const trial = await steps.tryApp({
    ...{ key: `${turn.key}/try`, item: turn.item, turn: turn.number },
    ...{ commit, needsServer, look: sprint.side !== 'backend', flows: kept, proven: true },
  });
  const blockers = trialProblems(trial);
  if (blockers.length === 0) return askCoach(round, trial);
  const summary = trial.failure?.message ?? 'It breaks what an earlier sprint was accepted for.';
  return {
    decision: { kind: 'feedback', summary, feedback: trialFeedback(trial) },
    evaluation: { commit, passed: false, scores: [], criteria: [], blockers, flows: [], trial, summary, issues: [] },
  };
}

function trialFeedback({ failure, flows }: Trial): Feedback {
  return { gates: failure ? [{ name: 'app', status: 'fail', ...failure }] : [], points: trialProblems({ flows }) };
}

async function askCoach(round: Round, trial: Trial): Promise<Judged> {
  const { steps, sprint, turn, evidence } = round;
  const agenda = { criteria: sprint.criteria, questions: questionsOf(evidence), dimensions: dimensionsOf(sprint.side) };
  const request = {
    ...agenda,
    ...{ item: turn.item, turn: turn.number, commit: evidence.commit, evidence, trial, prompt: 'build-evaluate' },
    side: sprint.side,
    briefing: lastRound(round),
  };
  let proof: Trial = { flows: [] };
  let lease: AppLease | undefined;
  let evaluation: Evaluation | undefined;
  const decision = await judge(`${turn.key}/evaluate`, {
    agenda,
    async ask(key, retry) {
      const answer = await steps.evaluate({ ...request, role: 'coach', purpose: 'evaluate', key, retry });
      lease = answer.lease;
      return answer;
    },
    async problems(review, key) {
      const invented = inventedCitations(agenda, review);
      if (invented.length > 0 || !trial.start || review.verdict.decision === 'blocked') return invented;
      proof = await prove(round, key, review.verdict, proof.flows);
      const fails = proof.failure ?? standing(sprint.side, agenda, review.verdict, proof.flows).blockers[0];
      // Better flows could not change the decision on a sprint that fails anyway.
      return fails ? [] : lackingProof(sprint, proof.flows);
    },
    decide(verdict) {
      evaluation = { ...evaluationOf(round, agenda, verdict, proof), trial, lease };
      return decisionOn(verdict, evaluation, proof);
    },
  });
  return { decision, evaluation };
}

function lastRound({ sprint, turn, rounds }: Round): Section[] {
  const usable = (rounds.at(-1)?.flows ?? []).filter(({ status }) => status !== 'broken');
  const flows = [...new Set([...usable, ...openFailures(sprint, rounds)].map(({ flow }) => JSON.stringify(flow)))];
  return [
    { heading: 'What the last round asked for', text: bullets(turn.feedback?.points ?? []) },
    {
      heading: 'Its flows. Give each again, unless it was wrong or the app has rightly changed',
      text: flows.length > 0 ? fenced(flows.join('\n'), 'json') : '',
    },
  ];
}

/** Having used the app is evidence enough, so a criterion may cite nothing. It may not cite what does not exist. */
function inventedCitations(agenda: Agenda, review: Review): string[] {
  const citing = agenda.criteria.filter(({ id }) => review.unfounded[id]?.length);
  return unsupportedClaims({ ...agenda, criteria: citing }, review);
}

/** Runs the flows that are new in this verdict, and those still owed. One that has failed stays failed for the round. */
async function prove(round: Round, key: string, verdict: Verdict, earlier: FlowResult[]): Promise<Trial> {
  const { steps, sprint, turn, evidence, type, rounds } = round;
  const claimed = sprint.criteria.filter(({ id }) => verdict.criteria.every((entry) => entry.met || entry.id !== id));
  const owed = stillOwed(openFailures(sprint, rounds), verdict.flows, evidence.commit);
  const wanted = claimed.flatMap((criterion) =>
    [...verdict.flows, ...owed]
      .filter((flow) => flow.criterion === criterion.id)
      .map((flow) => ({ sprint: sprint.id, flow, onServer: belongsOnServer(type, criterion) })),
  );
  const given = new Map(wanted.map((each) => [JSON.stringify(each.flow), each]));
  const known = earlier.filter(({ flow, status }) => given.delete(JSON.stringify(flow)) || status === 'failed');
  if (given.size === 0) return { flows: known };
  const { failure, flows } = await steps.runFlows({
    ...{ key: `${key}/flows`, item: turn.item, turn: turn.number },
    ...{ commit: evidence.commit, needsServer: true, look: false, proven: false },
    flows: [...given.values()],
  });
  return { failure, flows: [...known, ...flows] };
}

function lackingProof({ criteria, corrective }: Sprint, flows: FlowResult[]): string[] {
  // The flows that were replayed are the proof of a corrective sprint.
  const needed = corrective ? [] : criteria.filter(isEssential);
  return [
    ...flows.filter(({ status }) => status === 'broken').map(flowProblem),
    ...needed
      .filter(({ id }) => !flows.some(({ flow }) => flow.criterion === id))
      .map(({ id }) => `${id} is P0 and called met, and has no flow.`),
  ];
}

function evaluationOf(round: Round, agenda: Agenda, verdict: Verdict, proof: Trial): Omit<Evaluation, 'trial'> {
  const { side } = round.sprint;
  const { criteria, blockers: found } = standing(side, agenda, verdict, proof.flows);
  const blockers = proof.failure ? [proof.failure.message, ...found] : found;
  return {
    commit: round.evidence.commit,
    passed: blockers.length === 0,
    scores: agenda.dimensions.map(({ name, pass }) => ({ name, pass, value: scoreOf(verdict, name) ?? 0 })),
    weighted: weigh(side, verdict),
    criteria,
    blockers,
    flows: proof.flows,
    summary: verdict.summary,
    issues: verdict.issues,
  };
}

/** The verdict in it says what the harness found: a failed flow's criterion is unmet, and only passing flows are kept. */
function decisionOn(given: Verdict, { criteria, blockers, flows, passed }: Evaluation, proof: Trial): Decision {
  const verdict: Verdict = {
    ...given,
    criteria: criteria.map(({ id, met, reason }) => {
      const evidence = given.criteria.find((entry) => entry.id === id)?.evidence ?? [];
      // The reason of a criterion that blocks is in its blocker already.
      return { id, met, evidence, reason: blockers.some((text) => text.startsWith(`${id} `)) ? undefined : reason };
    }),
    flows: flows.filter(({ status }) => status === 'passed').map(({ flow }) => flow),
  };
  const decision = decisionFrom(verdict, blockers, passed);
  const feedback = decision.feedback && { ...decision.feedback, gates: trialFeedback(proof).gates };
  return { ...decision, summary: oneLine(decision.summary, 400), feedback };
}
