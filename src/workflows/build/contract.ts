import type { ContractReview, Evaluation, Sprint } from '../../model/build.ts';
import type { Amendment, BuildSteps } from '../../model/build-steps.ts';
import type { Decision } from '../../model/decision.ts';
import type { Criterion, Item } from '../../model/item.ts';
import { bullets, oneLine } from '../../model/text.ts';
import { insist } from '../insist.ts';
import { judge } from '../judge.ts';
import { decisionFrom } from '../verdict-rules.ts';
import { openFailures } from './failed-flows.ts';

const NO_AGENDA = { criteria: [], questions: [], dimensions: [] };

export interface Settled {
  contract: Sprint;
  review?: ContractReview;
}

/** The coach reviews the draft before any code, and the planner revises it if asked. A decision ends the sprint. */
export async function negotiate(
  steps: BuildSteps,
  sprint: Sprint,
  { key, item, commit }: { key: string; item: Item; commit: string },
): Promise<Settled | Decision> {
  const request = { purpose: 'contract', prompt: 'build-contract', item, turn: 0, commit };
  const decision = await judge(`${key}/review`, {
    agenda: NO_AGENDA,
    ask: (tryKey, retry) =>
      steps.review({ ...request, ...NO_AGENDA, criteria: sprint.criteria, role: 'coach', key: tryKey, retry }),
    decide: (verdict) => decisionFrom(verdict, [], verdict.decision === 'approve'),
  });
  const { verdict } = decision;
  if (!verdict || decision.kind === 'blocked') return decision;
  const points = [
    verdict.summary,
    ...verdict.criteria.flatMap(({ id, met, reason }) => (!met && reason ? `${id}: ${reason}` : [])),
    ...verdict.issues.map(({ message }) => message),
  ].filter(Boolean);
  const review = { approved: decision.kind === 'approved', points: [...new Set(points)] };
  if (review.approved) return { contract: sprint, review };
  const asked = { role: 'planner', purpose: 'amend', item, turn: 0, commit, sprint, points: review.points } as const;
  const answer = await insist(`${key}/amend`, (tryKey, retry) => steps.amend({ ...asked, key: tryKey, retry }));
  if ('value' in answer) return { contract: amended(sprint, answer.value), review };
  const text = `${sprint.id} keeps its draft contract: the planner gave no usable revision. ${answer.problems.join(' ')}`;
  await steps.record({ key: `${key}/unrevised`, milestone: { type: 'notice', level: 'warning', text } });
  return { contract: sprint, review };
}

/** A detail goes on a line of its own, where it cannot change a priority. */
function amended(sprint: Sprint, { clarifications, added }: Amendment): Sprint {
  const criteria: Criterion[] = sprint.criteria.map(({ id, text }) => ({
    id,
    text: [text, ...clarifications.filter((entry) => entry.id === id).map(({ detail }) => detail)].join('\n'),
  }));
  // Past every number in use, so that no id of a criterion that was split off means something else here.
  const last = Math.max(criteria.length, ...criteria.map(({ id }) => Number(/\d+$/.exec(id)?.[0] ?? 0)));
  return {
    ...sprint,
    criteria: [...criteria, ...added.map((text, index) => ({ id: `AC-${last + index + 1}`, text }))],
  };
}

/** Moves the failing criteria to a new sprint. Undefined when all of them fail, or none. */
export function split(
  sprint: Sprint,
  rounds: Evaluation[],
  id: string,
): { reduced: Sprint; moved: Sprint } | undefined {
  const failing = new Set(
    rounds
      .at(-1)
      ?.criteria.filter(({ met }) => !met)
      .map(({ id }) => id),
  );
  const moved = sprint.criteria.filter(({ id }) => failing.has(id));
  const kept = sprint.criteria.filter(({ id }) => !failing.has(id));
  if (moved.length === 0 || kept.length === 0 || sprint.corrective) return undefined;
  const away = `These were moved to ${id}, and do not count here:\n${bullets(moved.map(({ text }) => oneLine(text)))}`;
  return {
    reduced: { ...sprint, criteria: kept, outOfScope: [sprint.outOfScope, away].filter(Boolean).join('\n\n') },
    moved: {
      ...sprint,
      id,
      title: `${sprint.title} (the rest)`,
      goal: `${sprint.id} has landed. Finish what it could not. ${sprint.goal}`.trim(),
      criteria: moved,
      failedFlows: openFailures(sprint, rounds),
      dependencies: [sprint.id],
      parent: sprint.parent ?? sprint.id,
    },
  };
}
