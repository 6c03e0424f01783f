import type { FeatureSteps } from '../model/feature.ts';
import { someOf } from '../model/names.ts';
import type { Ending } from '../model/run.ts';
import { count } from '../model/text.ts';
import { type Smoke, smokeAfterWaves, withSmokeGates } from './feature-smoke.ts';
import { runGraph } from './graph/graph.ts';
import type { GraphInput, GraphResult } from './graph/input.ts';
import { travel } from './graph/lane.ts';
import type { Ask, Assignment, ItemEnding, Perform } from './graph/messages.ts';

const MAX_FAILURES = 10;

export interface FeatureInput extends GraphInput {
  smoke: Smoke;
  /** Tasks that were completed without this run, and that it has not yet said so of. They are not among `items`. */
  completed: string[];
  /** Items that earlier invocations announced, and that have not landed. */
  unfinished: string[];
  /** Those of them that were under way. */
  underWay: string[];
}

/** `perform` must end up calling `runFeatureItem`, here or on another machine. */
export async function runFeature(
  steps: FeatureSteps,
  input: FeatureInput,
  perform: Perform = (assignment, ask) => runFeatureItem(steps, assignment, ask),
): Promise<Ending> {
  const end = (item: string, outcome: 'approved' | 'skipped', reason: string): Promise<unknown> => {
    const milestone = { type: 'item.ended', item, outcome, reason, landed: outcome === 'approved' } as const;
    return steps.record({ key: `${item}/ended-${input.resumes}`, milestone });
  };
  for (const id of input.completed) await end(id, 'approved', 'It was already completed.');
  const result = await runGraph(steps, input, {
    perform,
    afterLanding: smokeAfterWaves(steps, input.smoke, input.progress),
  });
  for (const id of dropped(input, result)) await end(id, 'skipped', 'It is no longer needed.');
  // Left as it is, it would share the outcome of a run in which it had no part.
  for (const id of input.underWay.filter((each) => result.pending.includes(each)))
    await end(id, 'skipped', 'It was not taken up this time. Its work stays.');
  return endingOf(input, result);
}

export function runFeatureItem(steps: FeatureSteps, assignment: Assignment, ask: Ask): Promise<ItemEnding> {
  return travel(withSmokeGates(steps, assignment.item), assignment, ask);
}

/** Such as a task that was taken out of the file, or the corrective task of a smoke gate that now passes. */
function dropped({ unfinished, completed }: FeatureInput, { landings, endings, pending }: GraphResult): string[] {
  const known = new Set([...completed, ...landings.map(({ item }) => item), ...endings.keys(), ...pending]);
  return unfinished.filter((id) => !known.has(id));
}

function endingOf({ manual = [], only }: FeatureInput, { endings, pending, landings }: GraphResult): Ending {
  const failed = [...endings].filter(([, { outcome }]) => outcome !== 'skipped');
  const forPerson = new Set(manual);
  const skipped = [...endings].flatMap(([id, { outcome }]) => (outcome === 'skipped' && !forPerson.has(id) ? id : []));
  const message = [
    ...failed.slice(0, MAX_FAILURES).map(([id, { outcome }]) => `${id} ended ${outcome}.`),
    manual.length > 0 && `Left for you to do: ${someOf(manual)}.`,
    skipped.length > 0 && `Held back: ${someOf(skipped)}.`,
    pending.length > 0 && `${count(pending.length, 'task was', 'tasks were')} not started.`,
  ];
  const waitsForPerson = !only && manual.length > 0 && (skipped.length > 0 || landings.length === 0);
  return {
    outcome: failed[0]?.[1].outcome ?? (waitsForPerson ? 'blocked' : 'approved'),
    message: message.filter(Boolean).join(' ') || undefined,
  };
}
