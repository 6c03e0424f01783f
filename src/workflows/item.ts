import type { Decision, Outcome } from '../model/decision.ts';
import type { Evidence } from '../model/evidence.ts';
import type { Item } from '../model/item.ts';
import type { Revision } from '../model/run.ts';
import type { Steps } from '../model/steps.ts';
import { count } from '../model/text.ts';
import { type Attempt, attempt, type Decided, type Turn, type Work } from './attempt.ts';
import { type Designed, designItem, withDesign } from './design.ts';
import { review } from './judge.ts';
import { repeatsItself } from './stall.ts';

/** The parts of a turn that a graph or a build does in its own way. */
export interface Course {
  attempt(turn: Turn): Promise<Attempt>;
  judge(turn: Turn, evidence: Evidence): Promise<Decision>;
  /** Takes approved work to where it belongs, or sends it back. */
  land(turn: Turn, approved: Decided): Promise<Decided>;
  stalled(decisions: Decision[]): boolean;
}

export interface Job {
  item: Item;
  base: string;
  revision?: Revision;
  /** Tells its steps from those of an earlier job for the same item. */
  phase?: string;
}

export interface ItemResult extends Work {
  outcome: Outcome;
  reason: string;
  /** Starts the key of any step that follows from this ending. */
  key: string;
  decisions: Decision[];
}

export function plainCourse(steps: Steps): Course {
  return {
    attempt: (turn) => attempt(steps, turn),
    judge: (turn, evidence) => review(steps, turn, evidence),
    land: async (_turn, approved) => approved,
    stalled: repeatsItself,
  };
}

/** The loop: turns of attempt, judgement and landing, until one ends the item or no more are allowed. */
export async function runItem(steps: Steps, job: Job, course: Course): Promise<ItemResult> {
  const { design, decision: refusal } = await designFor(steps, job);
  const decisions: Decision[] = [];
  let turn = firstTurn(job, withDesign(job.item, design));
  let maxTurns = job.item.limits.maxTurns + (job.revision?.extraTurns ?? 0);
  const end = (work: Work, outcome: Outcome, reason: string): ItemResult => {
    const { base, commit, notes, evidence } = work;
    return { base, commit, notes, evidence, outcome, reason, decisions, key: `${turn.key}/${outcome}` };
  };
  if (refusal) return end(turn, refusal.kind === 'error' ? 'error' : 'blocked', refusal.summary);

  while (turn.number <= maxTurns || turn.begin !== 'play') {
    const work = await takeTurn(steps, turn, course);
    const { decision } = work;
    decisions.push(decision);
    if (decision.kind !== 'feedback') return end(work, decision.kind, decision.summary);
    if (decision.feedback?.free) maxTurns++;
    const stalled = course.stalled(decisions);
    const canEscalate = job.item.limits.escalate && !turn.escalated && turn.number < maxTurns;
    if (stalled && !canEscalate) return end(work, 'stalled', `The last turns made no progress. ${decision.summary}`);
    turn = nextTurn(job, turn, work, stalled);
  }
  return end(
    turn,
    'max_turns',
    `Not approved in ${count(turn.number - 1, 'turn')}. ${decisions.at(-1)?.summary ?? ''}`.trim(),
  );
}

export async function recordEnding(
  steps: Steps,
  item: Item,
  result: Pick<ItemResult, 'key' | 'outcome' | 'reason'>,
  landed = false,
): Promise<void> {
  const { key, outcome, reason } = result;
  await steps.record({ key, milestone: { type: 'item.ended', item: item.id, outcome, reason, landed } });
}

/** The start of every key of an item's steps. */
export function keyOf({ item, revision, phase }: Omit<Job, 'base'>): string {
  return [item.id, phase, revision && `revision-${revision.number}`].filter(Boolean).join('/');
}

async function takeTurn(steps: Steps, turn: Turn, course: Course): Promise<Decided> {
  const work = await course.attempt(turn);
  const judged = work.decision ? work : { ...work, decision: await course.judge(turn, work.evidence) };
  const decided = judged.decision.kind === 'approved' ? await course.land(turn, judged) : judged;
  // A skip says nothing about the work, and a resume goes on with the same turn.
  if (decided.decision.kind === 'skipped') return decided;
  const milestone = {
    type: 'turn.decided',
    item: turn.item.id,
    turn: turn.number,
    decision: decided.decision,
  } as const;
  await steps.record({ key: `${turn.key}/decided`, milestone });
  return decided;
}

async function designFor(steps: Steps, job: Job): Promise<Designed> {
  const { item, base, revision } = job;
  const begun = revision && (revision.design ?? revision.commit);
  if (begun || !item.designFirst) return { design: revision?.design };
  return designItem(steps, { item, base, key: `${keyOf(job)}/design` });
}

function firstTurn(job: Job, item: Item): Turn {
  const revision: Partial<Revision> = job.revision ?? {};
  const { base = job.base, commit = base, turn: number = 1, begin = 'play', notes = [], feedback } = revision;
  const escalated = revision.escalated && item.limits.escalate;
  return { item, key: `${keyOf(job)}/turn-${number}`, number, begin, base, commit, notes, feedback, escalated };
}

function nextTurn(job: Job, turn: Turn, { decision, ...work }: Decided, escalate: boolean): Turn {
  const number = turn.number + 1;
  const escalated = turn.escalated || escalate;
  return {
    ...work,
    item: turn.item,
    key: `${keyOf(job)}/turn-${number}`,
    number,
    begin: 'play',
    feedback: decision.feedback,
    escalated,
  };
}
