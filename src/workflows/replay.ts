import type { RunEvent, StepLabel } from '../model/events.ts';
import { Fault } from '../model/fault.ts';
import type { AgentStepInput, StepInput } from '../model/steps.ts';
import type { Governor } from './governor.ts';

/** Where an engine finds the results of finished steps, and writes new ones. */
export interface StepRecord {
  results: Map<string, unknown>;
  emit(event: RunEvent): void;
}

export interface Replay<Steps> {
  steps: Steps;
  /** Resolves once the steps that are under way have ended, however they end. */
  woundDown(): Promise<unknown>;
}

/** Steps that give the recorded result for a key, or else are governed, performed and recorded. */
export function replayable<Steps, Name extends string = string>(
  record: StepRecord,
  govern: Governor['govern'],
  names: Name[],
  effect: (name: Name, input: StepInput) => Promise<unknown>,
): Replay<Steps> {
  const underWay = new Set<Promise<unknown>>();
  const stepFor = (name: Name) => async (input: StepInput) => {
    if (record.results.has(input.key)) return record.results.get(input.key);
    return govern(input, (granted) => {
      const step = perform(record, labelOf(name, input), () => effect(name, granted));
      underWay.add(step);
      return step.finally(() => underWay.delete(step));
    });
  };
  return {
    steps: Object.fromEntries(names.map((name) => [name, stepFor(name)])) as Steps,
    woundDown: () => Promise.allSettled(underWay),
  };
}

function labelOf(step: string, input: StepInput & Partial<AgentStepInput>): StepLabel {
  const { key, item, turn, role, purpose } = input;
  return { key, step, item: item?.id, turn, role, purpose };
}

async function perform({ emit }: StepRecord, label: StepLabel, work: () => Promise<unknown>): Promise<unknown> {
  if (label.step !== 'record') emit({ type: 'step.started', ...label });
  try {
    // Through JSON, so that a workflow sees the same value now as on a replay.
    const result = JSON.parse(JSON.stringify((await work()) ?? null));
    emit({ type: 'step.finished', ...label, result });
    return result;
  } catch (error) {
    if (!(error instanceof Fault && error.kind === 'rate_limit')) emit({ type: 'step.abandoned', key: label.key });
    throw error;
  }
}
