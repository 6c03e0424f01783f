import type { Decision } from '../../model/decision.ts';
import { type Evidence, failedGates } from '../../model/evidence.ts';
import { isItemBudget } from '../../model/fault.ts';
import type { Addition, Bounce, GraphSteps, Move } from '../../model/graph.ts';
import { count } from '../../model/text.ts';
import type { Attempt, Decided, Turn } from '../attempt.ts';
import { type Course, type ItemResult, type Job, plainCourse, runItem } from '../item.ts';
import type { Ask, Assignment, ItemEnding } from './messages.ts';
import { conflictFeedback, gateFeedback } from './rework.ts';

/** One item's way through a graph. */
export interface Lane {
  /** Its base holds its dependencies' work, and its briefing their notes. */
  job: Job;
  /** Takes turns until the job lands or ends. After an ending, it may be called again with a job of another `phase`. */
  run(job: Job, course?: Partial<Omit<Course, 'land'>>): Promise<ItemResult>;
  /** Adds an item to the graph for good. Adding it again does nothing. */
  add(addition: Addition): Promise<void>;
}

/** All that one item does, from the moment it is started. It must end as soon as a `run` is approved or skipped. */
export type Conduct = (lane: Lane) => Promise<ItemEnding>;

interface Traveller {
  steps: GraphSteps;
  ask: Ask;
  turns: Assignment['turns'];
}

/** The item's side of a graph: its turns, its moves, and asking to land. */
export async function travel(
  steps: GraphSteps,
  { turns, ...job }: Assignment,
  ask: Ask,
  conduct: Conduct = (lane) => lane.run(lane.job),
): Promise<ItemEnding> {
  // What comes before the first turn, such as a design, takes a slot too.
  const { skip } = Object.keys(turns).length === 0 ? await ask({ type: 'slot' }) : {};
  if (skip) return { outcome: 'skipped', reason: skip };
  const { outcome, reason } = await conduct({
    job,
    run: (next, own) => runItem(steps, next, inGraph({ steps, ask, turns }, { ...plainCourse(steps), ...own })),
    add: async (addition) => void (await ask({ type: 'add', addition })),
  }).catch(outOfBudget);
  return { outcome, reason };
}

/** The step that was refused has no record, so a resume with a larger budget goes on from it. */
function outOfBudget(error: unknown): ItemEnding {
  if (!isItemBudget(error)) throw error;
  return { outcome: 'budget', reason: error.message };
}

function inGraph(traveller: Traveller, course: Course): Course {
  return {
    stalled: course.stalled,
    attempt: (turn) => attemptInSlot(traveller, turn, course),
    judge: (turn, evidence) => judgeOnOffer(traveller, turn, evidence, course),
    land: (turn, approved) => landOrBounce(traveller, turn, approved),
  };
}

async function attemptInSlot(traveller: Traveller, turn: Turn, course: Course): Promise<Attempt> {
  const { steps, ask, turns } = traveller;
  const past = turns[turn.key];
  const slot = past ? undefined : await ask({ type: 'slot' });
  if (slot?.skip) return { ...turn, decision: skipped(slot.skip) };
  const work = await course.attempt(await onNewestBase(traveller, turn));
  if (work.decision) await giveBack(traveller, turn);
  if (work.decision || past?.returned) return work;
  const offer = { base: work.base, commit: work.commit, notes: work.notes };
  const milestone = { type: 'item.offered', item: turn.item.id, key: turn.key, ...offer } as const;
  await steps.record({ key: `${turn.key}/offered`, milestone });
  const { skip } = await ask({ type: 'offer', offer });
  return skip ? { ...work, decision: skipped(skip) } : work;
}

/**
 * A player that takes another turn should not work against a dependency that has since been revised. A move that is
 * not clean is left for the landing, where mending it is free. The footing is always recorded, and the record wins.
 */
async function onNewestBase({ steps, ask, turns }: Traveller, turn: Turn): Promise<Turn> {
  const { item, key, base, commit } = turn;
  if (turn.number === 1 || turn.begin !== 'play' || turn.feedback?.free) return turn;
  const reply = turns[key] ? undefined : await ask({ type: 'base', base });
  const onto = reply && reply.skip === undefined ? reply.head : base;
  const move =
    onto === base ? undefined : await steps.move({ key: `${key}/onto-${onto}/early`, item, base, commit, onto });
  const footing =
    move?.conflicts.length === 0 ? { base: onto, commit: move.commit, moved: true } : { base, commit, moved: false };
  const milestone = { type: 'turn.footing', item: item.id, ...footing } as const;
  const recorded = (await steps.record({ key: `${key}/footing`, milestone })) as typeof milestone;
  return { ...turn, base: recorded.base, commit: recorded.commit };
}

async function judgeOnOffer(traveller: Traveller, turn: Turn, evidence: Evidence, course: Course): Promise<Decision> {
  const decision = await course.judge(turn, evidence);
  if (decision.kind !== 'approved') await giveBack(traveller, turn);
  return decision;
}

/** No agent is called here, so only a bounce is replayed. All else is keyed by the head that it was tried on. */
async function landOrBounce(traveller: Traveller, turn: Turn, approved: Decided): Promise<Decided> {
  const { steps, ask, turns } = traveller;
  const { item, key, number } = turn;
  const { notes, decision } = approved;
  const earlier = turns[key]?.bounce;
  if (earlier) return { ...earlier, notes };
  for (let reply = await ask({ type: 'queue' }); ; ) {
    if (reply.skip !== undefined) return { ...approved, decision: skipped(reply.skip) };
    const base = reply.head;
    const { commit, complaint } = await moveOnto(steps, turn, approved, base);
    if (complaint) {
      const bounce = { base, commit, decision: { ...decision, ...complaint } };
      await giveBack(traveller, turn, bounce);
      return { ...bounce, notes };
    }
    reply = await ask({ type: 'land', landing: { item: item.id, turn: number, key, base, commit, notes, decision } });
    if (reply.skip === undefined && reply.head === commit) return { ...approved, base, commit };
  }
}

/** A verdict survives a clean move. Of the gates, only failures count: the coach has answered the questions. */
async function moveOnto(
  steps: GraphSteps,
  turn: Turn,
  { base, commit }: Decided,
  onto: string,
): Promise<{ commit: string; complaint?: Decision }> {
  if (base === onto) return { commit };
  const { item } = turn;
  const key = `${turn.key}/onto-${onto}`;
  const moved = await steps.move({ key: `${key}/move`, item, base, commit, onto });
  if (moved.conflicts.length > 0) return { commit: moved.commit, complaint: conflicted(moved) };
  if (moved.settled) return { commit: moved.commit };
  const gates = failedGates(await steps.checkTogether({ key: `${key}/check`, item, base: onto, commit: moved.commit }));
  if (gates.length === 0) return { commit: moved.commit };
  const summary = `It fails together with what has landed. ${gates.map(({ message }) => message).join(' ')}`;
  return { commit: moved.commit, complaint: { kind: 'feedback', summary, feedback: gateFeedback(gates) } };
}

async function giveBack({ steps, ask, turns }: Traveller, { item, key }: Turn, bounce?: Bounce): Promise<void> {
  if (turns[key]?.returned) return;
  await steps.record({ key: `${key}/returned`, milestone: { type: 'item.returned', item: item.id, key, bounce } });
  await ask({ type: 'withdraw' });
}

function conflicted(moved: Move): Decision {
  const summary = `It conflicts with what has landed, in ${count(moved.conflicts.length, 'file')}.`;
  return { kind: 'feedback', summary, feedback: conflictFeedback(moved) };
}

function skipped(summary: string): Decision {
  return { kind: 'skipped', summary };
}
