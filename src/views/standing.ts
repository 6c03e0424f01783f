import type { Outcome } from '../model/decision.ts';
import type { GateStatus } from '../model/evidence.ts';
import type { Criterion } from '../model/item.ts';
import { type ItemState, lastDecision, turnsUsed } from '../model/item-state.ts';
import { iterationsOf, loopStateOf } from '../model/loop.ts';
import { describeComparison } from '../model/loop-words.ts';
import type { RunKind } from '../model/run.ts';
import { outcomeOf, type RunState } from '../model/state.ts';
import { count, oneLine } from '../model/text.ts';
import type { Citation } from '../model/verdict.ts';

export const OUTCOME_NAMES: Record<Outcome, string> = {
  approved: 'Approved',
  done: 'Done',
  unverified: 'Unverified',
  running: 'Running',
  pending: 'Waiting',
  skipped: 'Skipped',
  interrupted: 'Interrupted',
  budget: 'Out of budget',
  max_turns: 'Out of turns',
  stalled: 'Stalled',
  blocked: 'Blocked',
  escalated: 'Escalated',
  error: 'Error',
};

const ITEM_NOUNS: Record<RunKind, string> = {
  task: 'task',
  plan: 'task',
  feature: 'task',
  build: 'sprint',
  loop: 'iteration',
};

/** `unknown` when the last turn did not reach a review. */
export interface JudgedCriterion extends Criterion {
  status: Exclude<GateStatus, 'question'>;
  citations: Citation[];
  reason?: string;
}

export function criteriaOf(item: ItemState): JudgedCriterion[] {
  const judged = new Map(lastDecision(item)?.verdict?.criteria.map((entry) => [entry.id, entry]));
  return item.item.criteria.map((criterion) => {
    const entry = judged.get(criterion.id);
    const status = entry ? (entry.met ? 'pass' : 'fail') : 'unknown';
    return { ...criterion, status, citations: entry?.evidence ?? [], reason: entry?.reason };
  });
}

/** How far a run got, in a sentence or two. */
export function standingOf(state: RunState): string {
  const items = [...state.items.values()];
  const [only] = items;
  if (state.kind === 'loop') return loopStanding(state);
  if (!only) return '';
  if (state.kind === 'task') return taskStanding(only);
  const approved = items.filter((item) => outcomeOf(state, item) === 'approved').length;
  return `${approved} of ${count(items.length, ITEM_NOUNS[state.kind])} approved.`;
}

function taskStanding(item: ItemState): string {
  if (!item.evidence) return 'No work has been checked.';
  const criteria = criteriaOf(item);
  const met = criteria.filter(({ status }) => status === 'pass').length;
  const review = criteria.some(({ status }) => status !== 'unknown')
    ? `${met} of ${count(criteria.length, 'criterion', 'criteria')} met`
    : 'Not reviewed';
  const failed = item.evidence.gates.filter(({ status }) => status === 'fail').length;
  return `${review} and ${failed ? count(failed, 'gate') : 'no gate'} failed, after ${count(turnsUsed(item), 'turn')}.`;
}

function loopStanding(state: RunState): string {
  const loop = loopStateOf(state);
  if (!loop) return '';
  const all = iterationsOf(loop);
  const tried = count(all.length, 'iteration');
  if (loop.plan.mode === 'ab-test')
    return loop.best ? `The winner of ${tried} is "${loop.best.description}".` : `No winner in ${tried}.`;
  if (loop.cause) return `The cause: ${oneLine(loop.cause.description)}`;
  const kept = `${all.filter(({ status }) => status === 'keep').length} of ${tried} kept`;
  return loop.total ? `${kept}. Gain: ${describeComparison(loop.plan.signal, loop.total)}.` : `${kept}.`;
}
