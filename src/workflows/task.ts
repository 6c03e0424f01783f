import type { Decision } from '../model/decision.ts';
import type { Item } from '../model/item.ts';
import type { Ending, RunInput } from '../model/run.ts';
import type { Steps } from '../model/steps.ts';
import { attempt } from './attempt.ts';
import { type Course, plainCourse, recordEnding, runItem } from './item.ts';

export interface TaskInput extends RunInput {
  item: Item;
  ablation: boolean;
}

export async function runTask(steps: Steps, { id, item, base, revisions, ablation }: TaskInput): Promise<Ending> {
  const course = ablation ? ablatedCourse(steps) : plainCourse(steps);
  const result = await runItem(steps, { item, base, revision: revisions[id] }, course);
  await recordEnding(steps, item, result);
  return { outcome: result.outcome, message: result.reason };
}

/** The gates run, and nobody acts on what they say. */
function ablatedCourse(steps: Steps): Course {
  const unverified: Decision = {
    kind: 'unverified',
    summary: 'One turn with no feedback and no review: nothing was verified.',
  };
  return {
    ...plainCourse(steps),
    async attempt(turn) {
      const work = await attempt(steps, turn);
      return work.decision && work.decision.kind !== 'feedback' ? work : { ...work, decision: unverified };
    },
  };
}
