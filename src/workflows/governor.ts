import { Fault, isItemBudget, messageOf } from '../model/fault.ts';
import { chargeOf, type Ledger } from '../model/ledger.ts';
import type { Ending } from '../model/run.ts';
import type { Budget } from '../model/settings.ts';
import type { AgentStepInput, StepInput } from '../model/steps.ts';

const BACKOFF_SECONDS = { first: 5, longest: 300 };
const MAX_BLIND_WAITS = 20;
/** A timer that is set for weeks overflows, and fires at once. */
const MAX_WAIT_SECONDS = 86_400;

/** What an agent call is given when it may go ahead. */
export type Grant = Required<Pick<AgentStepInput, 'allowance' | 'steering'>>;

interface Limits {
  budget: Budget;
  ledger: Ledger;
  steering(): string[];
}

/** What an engine lends the governor. */
export interface Surroundings extends Limits {
  /** Says that a step waits, and waits. */
  wait(key: string, seconds: number, reason: string): Promise<void>;
  /** Resolves once the workflow has gone as far as it can without another step finishing. */
  settle(): Promise<void>;
}

export interface Governor {
  /** Runs a step within the limits. One that cannot run is parked: it never settles, and so nothing records it. */
  govern<Input extends StepInput, Result>(input: Input, perform: (input: Input) => Promise<Result>): Promise<Result>;
  /** Takes note of a step that was parked somewhere else. */
  park(ending: Ending, vital: boolean): void;
  stop(ending: Ending): void;
  /** Resolves when the run is stopped, or when all that is left of it is parked. */
  halted: Promise<Ending>;
}

/** Budgets, rate limits, faults and stop, for every step of every workflow. */
export function createGovernor(surroundings: Surroundings): Governor {
  let running = 0;
  let stopped = false;
  let parked: Ending | undefined;
  let halt: (ending: Ending) => void;
  const halted = new Promise<Ending>((resolve) => {
    halt = resolve;
  });

  function stop(ending: Ending): void {
    stopped = true;
    halt(ending);
  }

  async function haltIfStuck(): Promise<void> {
    if (!parked || running > 0) return;
    await surroundings.settle();
    if (running === 0) stop(parked);
  }

  function park(ending: Ending, vital: boolean): void {
    parked ??= ending;
    if (vital) stop(ending);
    void haltIfStuck();
  }

  async function govern<Input extends StepInput, Result>(
    input: Input,
    perform: (input: Input) => Promise<Result>,
  ): Promise<Result> {
    if (stopped) return never();
    running++;
    try {
      return await outlastRateLimits(surroundings.wait, input.key, () =>
        stopped ? never() : perform(withinBudget(surroundings, input)),
      );
    } catch (error) {
      // Parked, the item would keep its slot.
      if (isItemBudget(error)) throw error;
      park(endingOf(error), input.vital === true);
      return never();
    } finally {
      running--;
      void haltIfStuck();
    }
  }

  return { govern, park, stop, halted };
}

export function endingOf(error: unknown): Ending {
  const fault = error instanceof Fault ? error.kind : 'environment';
  return {
    outcome: fault === 'budget' || fault === 'item_budget' ? 'budget' : 'error',
    message: messageOf(error),
    fault,
  };
}

export async function outlastRateLimits<Result>(
  wait: Surroundings['wait'],
  key: string,
  perform: () => Promise<Result>,
): Promise<Result> {
  for (let waits = 0; ; waits++) {
    try {
      return await perform();
    } catch (error) {
      if (!(error instanceof Fault) || error.kind !== 'rate_limit') throw error;
      if (error.retryAfterSeconds === undefined && waits >= MAX_BLIND_WAITS) {
        throw new Fault('unavailable', `The agent is still rate limited after ${waits} waits: ${error.message}`);
      }
      const backoff = Math.min(BACKOFF_SECONDS.first * 2 ** waits, BACKOFF_SECONDS.longest);
      await wait(key, Math.min(Math.max(error.retryAfterSeconds ?? backoff, 1), MAX_WAIT_SECONDS), error.message);
    }
  }
}

function withinBudget<Input extends StepInput>(limits: Limits, input: Input): Input {
  return 'role' in input ? { ...input, ...grantFor(limits, payerOf(input)) } : input;
}

export function payerOf({ item }: StepInput): string | undefined {
  return item?.budgetOf ?? item?.id;
}

/** Throws when the run's budget or the payer's is spent. */
export function grantFor({ budget, ledger, steering }: Limits, payer: string | undefined): Grant {
  const runLeft = budget.runUsd - chargeOf(ledger.run, budget);
  const itemLeft = payer ? budget.itemUsd - chargeOf(ledger.items.get(payer), budget) : runLeft;
  if (runLeft <= 0)
    throw new Fault('budget', `The run has used its budget of $${budget.runUsd}. Resume it with a larger --budget.`);
  if (itemLeft <= 0)
    throw new Fault(
      'item_budget',
      `${payer} has used its budget of $${budget.itemUsd}. Raise budget.item_usd in autobuild.yaml, and resume.`,
    );
  const costUsd = Math.min(runLeft, itemLeft);
  return {
    allowance: { costUsd, tokens: Math.ceil(costUsd * budget.tokensPerUsd), ofItem: itemLeft < runLeft },
    steering: steering(),
  };
}

export function never(): Promise<never> {
  return new Promise(() => {});
}
