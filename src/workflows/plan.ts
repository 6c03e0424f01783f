import type { PlanSteps } from '../model/plan.ts';
import type { Ending } from '../model/run.ts';
import { insist } from './insist.ts';

/** The key under which the written feature's id is recorded. */
export const WRITTEN = 'write';

export async function runPlan(steps: PlanSteps, input: { description: string; commit: string }): Promise<Ending> {
  const answer = await insist('plan', (key, retry) =>
    steps.draftPlan({ ...input, key, retry, role: 'planner', purpose: 'plan' }),
  );
  if (!('value' in answer)) {
    const message = `The planner gave no usable plan in three tries, and nothing was written. ${answer.problems.join(' ')}`;
    return { outcome: 'error', message };
  }
  const { id, file } = await steps.writePlan({ key: WRITTEN, plan: answer.value });
  return { outcome: 'done', message: `It planned ${id}, in ${file}.` };
}
