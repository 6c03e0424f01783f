import { setImmediate, setTimeout } from 'node:timers/promises';
import type { Ending } from '../model/run.ts';
import type { RunState } from '../model/state.ts';
import type { StepInput } from '../model/steps.ts';
import { type Host, type Implementations, type StepContext, withRoomFor } from '../steps/context.ts';
import { createGovernor, endingOf } from '../workflows/governor.ts';
import { replayable } from '../workflows/replay.ts';
import type { Run } from './run.ts';

export type Implementation = (input: StepInput, context: StepContext) => Promise<unknown>;

/** How the command line controls whatever drives a run. */
export interface Controls {
  /** Resolves when the person interrupts or stops the run. */
  stopped: Promise<Ending>;
  /** Aborted when they interrupt this process, as against stopping the run. */
  left: AbortSignal;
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

    const { steps, woundDown } = replayable<Steps>(
      run,
      governor.govern,
      Object.keys(implementations),
      (name, input) => {
        const implementation = implementations[name as keyof Steps] as Implementation;
        return withRoomFor(host, () => implementation(input, contextFor(run, host, input.key, cancel.signal)));
      },
    );

    const ending = await Promise.race([workflow(steps, run.state).catch(endingOf), governor.halted]);
    governor.stop(ending);
    cancel.abort();
    await woundDown();
    return ending;
  };
}

function contextFor(run: Run, host: Host, key: string, signal: AbortSignal): StepContext {
  async function once<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const part = `${key}#${name}`;
    if (!run.results.has(part)) run.emit({ type: 'step.progressed', key: part, result: await work() });
    return run.results.get(part) as Result;
  }
  return { ...host, key, signal, emit: run.emit, once };
}
