import { type ChildWorkflowHandle, condition, setHandler, startChild } from '@temporalio/workflow';
import type { Ending } from '../../model/run.ts';
import { type Grant, never } from '../../workflows/governor.ts';
import type { Ask } from '../../workflows/graph/messages.ts';
import { faultData, itemWorkflowId, type News, type Report, type RunOrder } from '../protocol.ts';
import { idOf, type item } from './item.ts';
import {
  haltSignal,
  type ItemWork,
  type Line,
  letterSignal,
  type Question,
  type Response,
  responseSignal,
} from './letters.ts';

/** What the run's workflow does for its items. */
interface Parent {
  take(news: News): void;
  report(report: Report): void;
  grant(payer: string | undefined): Grant;
  park(ending: Ending, vital: boolean): void;
}

interface Child {
  handle: Promise<ChildWorkflowHandle<typeof item>>;
  ask: Ask;
  told: number;
  heard: number;
  busy: boolean;
}

export interface Children {
  /** Runs an item as a child workflow. It never settles once the run has halted. */
  run<Result>(work: ItemWork, ask?: Ask): Promise<Result>;
  /** Resolves when every item waits for something, and nothing is on its way to any. */
  atRest(): Promise<void>;
  /** Resolves when they have all wound down. */
  halt(): Promise<void>;
}

export function createChildren(order: RunOrder, parent: Parent): Children {
  const { name, patienceSeconds } = order;
  const children = new Map<string, Child>();
  let halted = false;

  setHandler(letterSignal, ({ item: id, lines, heard, busy }) => {
    const child = children.get(id);
    if (!child) return;
    Object.assign(child, { heard, busy });
    for (const line of lines) read(parent, child, line);
  });

  return {
    async run<Result>(work: ItemWork, ask: Ask = never): Promise<Result> {
      if (halted) return never();
      const id = idOf(work);
      const results = order.results.filter(([key]) => key.startsWith(`${id}/`));
      const handle = startChild<typeof item>('item', {
        workflowId: itemWorkflowId(name, id),
        workflowTaskTimeout: patienceSeconds * 1000,
        args: [{ name, patienceSeconds, results, ...work }],
      });
      children.set(id, { handle, ask, told: 0, heard: 0, busy: true });
      const ending = await handle.then((started) => started.result()).finally(() => children.delete(id));
      return (ending ?? never()) as Result;
    },
    atRest: () => condition(() => [...children.values()].every(({ busy, told, heard }) => !busy && heard === told)),
    halt() {
      halted = true;
      for (const { handle } of children.values()) handle.then((child) => child.signal(haltSignal)).catch(hasEnded);
      return condition(() => children.size === 0);
    },
  };
}

function read(parent: Parent, child: Child, line: Line): void {
  if ('news' in line) parent.take(line.news);
  else if ('report' in line) parent.report(line.report);
  else if ('parked' in line) parent.park(line.parked, line.vital);
  else respond(parent, child, line.number, line.question).catch(hasEnded);
}

async function respond(parent: Parent, child: Child, number: number, question: Question): Promise<void> {
  let response: Response;
  try {
    response = { value: 'request' in question ? await child.ask(question.request) : parent.grant(question.payer) };
  } catch (error) {
    response = { fault: faultData(error) };
  }
  child.told++;
  await (await child.handle).signal(responseSignal, number, response);
}

/** A signal fails only when the item's workflow has ended, which its result says too. */
function hasEnded(): void {}
