import { condition, getExternalWorkflowHandle, setHandler } from '@temporalio/workflow';
import type { RunEvent } from '../../model/events.ts';
import { isItemBudget } from '../../model/fault.ts';
import type { Ending } from '../../model/run.ts';
import type { StepInput } from '../../model/steps.ts';
import { runFeatureItem } from '../../workflows/feature.ts';
import { endingOf, type Grant, never, outlastRateLimits, payerOf } from '../../workflows/governor.ts';
import type { Ask, ItemEnding, Reply } from '../../workflows/graph/messages.ts';
import { runTask } from '../../workflows/task.ts';
import { faultFrom } from '../protocol.ts';
import { delegated, type Office, waiter } from './delegate.ts';
import {
  haltSignal,
  type ItemOrder,
  type ItemWork,
  type Line,
  letterSignal,
  type Question,
  type Response,
  responseSignal,
} from './letters.ts';
import { createOutbox, type Outbox } from './outbox.ts';

/** The item's end of its link to the run's workflow, which holds the scheduler and the governor. */
interface Link extends Outbox<Line> {
  /** Steps that run, or wait out a rate limit. */
  running: number;
  halted: boolean;
  ask<Value>(question: Question): Promise<Value>;
}

/** One item's turns. It gives null when the run halted first. */
export async function item(order: ItemOrder): Promise<Ending | ItemEnding | null> {
  const link = linkToRun(order);
  const { steps, recall } = delegated(officeOf(order, link));
  const ask: Ask = (request) => link.ask<Reply>({ request });
  const work = 'task' in order ? runTask(steps, order.task) : runFeatureItem(steps, order.assignment, ask);
  const ending = await Promise.race([
    work.catch((error: unknown) => park(link, error, true)),
    condition(() => link.halted).then(() => null),
  ]);
  await recall();
  await link.close();
  return ending;
}

export function idOf(work: ItemWork): string {
  return ('task' in work ? work.task : work.assignment).item.id;
}

function linkToRun(order: ItemOrder): Link {
  const run = getExternalWorkflowHandle(order.name);
  const responses = new Map<number, Response>();
  let asked = 0;
  const link: Link = {
    running: 0,
    halted: false,
    ...createOutbox<Line>((lines, more) =>
      run.signal(letterSignal, { item: idOf(order), lines, heard: responses.size, busy: more || link.running > 0 }),
    ),
    async ask<Value>(question: Question): Promise<Value> {
      const number = asked++;
      link.add({ number, question });
      await condition(() => responses.has(number) || link.halted);
      const response = responses.get(number);
      if (!response) throw new Error('The run was stopped.');
      if ('fault' in response) throw faultFrom(response.fault);
      return response.value as Value;
    },
  };
  setHandler(responseSignal, (number, response) => void responses.set(number, response));
  setHandler(haltSignal, () => {
    link.halted = true;
  });
  return link;
}

function officeOf({ name, patienceSeconds, results }: ItemOrder, link: Link): Office {
  const emit = (event: RunEvent): void => link.add({ news: { ...event, at: Date.now() } });

  async function admit<Input extends StepInput>(input: Input): Promise<Input> {
    return 'role' in input ? { ...input, ...(await link.ask<Grant>({ payer: payerOf(input) })) } : input;
  }

  return {
    ...{ name, patienceSeconds, results: new Map(results), emit, admit },
    report: (report) => link.add({ report }),
    async govern(input, perform) {
      link.running++;
      try {
        return await outlastRateLimits(waiter({ emit }), input.key, async () => {
          const granted = await admit(input);
          return link.halted ? never() : perform(granted);
        });
      } catch (error) {
        if (isItemBudget(error)) throw error;
        return park(link, error, input.vital === true);
      } finally {
        link.running--;
      }
    },
  };
}

function park(link: Link, error: unknown, vital: boolean): Promise<never> {
  link.add({ parked: endingOf(error), vital });
  return never();
}
