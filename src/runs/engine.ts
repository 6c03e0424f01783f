import { setImmediate, setTimeout } from 'node:timers/promises';
import type { StepLabel } from '../model/events.ts';
import { Fault } from '../model/fault.ts';
import type { Ending } from '../model/run.ts';
import type { RunState } from '../model/state.ts';
import type { AgentStepInput, StepInput } from '../model/steps.ts';
import type { Host, Implementations, StepContext } from '../steps/context.ts';
import { createGovernor, endingOf } from '../workflows/governor.ts';
import type { Run } from './run.ts';

type Implementation = (input: StepInput, context: StepContext) => Promise<unknown>;

/** How the command line controls whatever drives a run. */
export interface Controls {
  /** Resolves when the person interrupts or stops the run. */
  stopped: Promise<Ending>;
  /** The person's notes so far. */
  steering(): string[];
}

export type Engine = (run: Run, host: Host, controls: Controls) => Promise<Ending>;

/** Runs a workflow on this machine. A step whose key is in the journal gets its recorded result. */
export function locally<Steps>(
  implementations: Implementations<Steps>,
  workflow: (steps: Steps, state: RunState) => Promise<Ending>,
): Engine {
  return async (run, host, controls) => {
    const cancel = new AbortController();
    const underWay = new Set<Promise<unknown>>();
    const governor = createGovernor({
      budget: host.settings.budget,
      ledger: run.state.ledger,
      steering: controls.steering,
      settle: () => setImmediate(),
      wait(key, seconds, reason) {
        run.emit({ type: 'step.waiting', key, seconds, reason });
        return setTimeout(seconds * 1000, undefined, { signal: cancel.signal });
      },
    });
    void controls.stopped.then(governor.stop);

    const stepFor = (name: string, implementation: Implementation) => async (input: StepInput) => {
      if (run.results.has(input.key)) return run.results.get(input.key);
      return governor.govern(input, (granted) => {
        const step = perform(run, labelOf(name, input), () =>
          implementation(granted, contextFor(run, host, input.key, cancel.signal)),
        );
        underWay.add(step);
        return step.finally(() => underWay.delete(step));
      });
    };
    const entries = Object.entries(implementations as Record<string, Implementation>);
    const steps = Object.fromEntries(entries.map(([name, implementation]) => [name, stepFor(name, implementation)]));

    const ending = await Promise.race([workflow(steps as Steps, run.state).catch(endingOf), governor.halted]);
    governor.stop(ending);
    cancel.abort();
    await Promise.allSettled(underWay);
    return ending;
  };
}

export function labelOf(step: string, input: StepInput & Partial<AgentStepInput>): StepLabel {
  const { key, item, turn, role, purpose } = input;
  return { key, step, item: item?.id, turn, role, purpose };
}

async function perform(run: Run, label: StepLabel, work: () => Promise<unknown>): Promise<unknown> {
  if (label.step !== 'record') run.emit({ type: 'step.started', ...label });
  try {
    // Through JSON, so that a workflow sees the same value now as on a replay.
    const result = JSON.parse(JSON.stringify((await work()) ?? null));
    run.emit({ type: 'step.finished', ...label, result });
    return result;
  } catch (error) {
    if (!(error instanceof Fault && error.kind === 'rate_limit')) run.emit({ type: 'step.abandoned', key: label.key });
    throw error;
  }
}

function contextFor(run: Run, host: Host, key: string, signal: AbortSignal): StepContext {
  async function once<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const part = `${key}#${name}`;
    if (!run.results.has(part)) run.emit({ type: 'step.progressed', key: part, result: await work() });
    return run.results.get(part) as Result;
  }
  return { ...host, key, signal, emit: run.emit, once };
}
