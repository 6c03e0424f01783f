import { defineSignal, scheduleLocalActivity, setHandler, workflowInfo } from '@temporalio/workflow';
import type { RunEvent } from '../../model/events.ts';
import { Fault } from '../../model/fault.ts';
import type { FeatureSteps } from '../../model/feature.ts';
import { book, createLedger, type Ledger } from '../../model/ledger.ts';
import type { Ending } from '../../model/run.ts';
import { runFeature } from '../../workflows/feature.ts';
import { createGovernor, endingOf, grantFor } from '../../workflows/governor.ts';
import { type Job, type News, type Report, type RunEnding, type RunOrder, SIGNALS } from '../protocol.ts';
import { type Children, createChildren } from './children.ts';
import { delegated, waiter } from './delegate.ts';
import { createOutbox } from './outbox.ts';

/** Half of Temporal's limit, which leaves room for the steps under way. */
const MAX_HISTORY_BYTES = 25_000_000;
const FULL = "The run's history on the server has grown long.";

/** What the run's workflow knows of its events. */
interface Desk {
  results: Map<string, unknown>;
  ledger: Ledger;
  take(news: News): void;
  emit(event: RunEvent): void;
  report(report: Report): void;
  close(): Promise<void>;
}

/** One dispatch of a run: the scheduler, the governor, and the one ordered stream of news that the client reads. */
export async function run(order: RunOrder): Promise<RunEnding> {
  const desk = openDesk(order);
  const notes = new Set(order.steering);
  const limits = { budget: order.budget, ledger: desk.ledger, steering: () => [...notes] };
  const governor = createGovernor({ ...limits, wait: waiter(desk), settle: () => children.atRest() });
  let asked = 0;
  const children: Children = createChildren(order, {
    ...desk,
    park: governor.park,
    grant(payer) {
      // A dispatch that made no call would be followed by another like it.
      if (asked++ > 0 && isFull(order)) throw new Fault('environment', FULL);
      return grantFor(limits, payer);
    },
  });
  const { steps, recall } = delegated({ ...order, ...desk, govern: governor.govern, admit: async (input) => input });
  setHandler(defineSignal<[Report]>(SIGNALS.report), desk.report);
  setHandler(defineSignal<[Ending]>(SIGNALS.stop), governor.stop);
  setHandler(defineSignal<[string[]]>(SIGNALS.steer), (added) => {
    for (const note of added) notes.add(note);
  });

  const ending = await Promise.race([perform(order.job, steps, children).catch(endingOf), governor.halted]);
  governor.stop(ending);
  await Promise.all([recall(), children.halt()]);
  await desk.close();
  return ending.message === FULL ? { outcome: 'interrupted', message: FULL, full: true } : ending;
}

function perform(job: Job, steps: FeatureSteps, children: Children): Promise<Ending> {
  if (job.kind === 'task') return children.run({ task: job.input });
  return runFeature(steps, job.input, (assignment, ask) => children.run({ assignment }, ask));
}

function openDesk(order: RunOrder): Desk {
  const results = new Map(order.results);
  const ledger = { ...createLedger(), run: order.spent.run, items: new Map(order.spent.items) };
  const reported = new Set<string>();
  // A local activity leaves its result in the history, where the client can read it with no worker's help.
  const outbox = createOutbox<News>((batch) =>
    scheduleLocalActivity('publish', [batch], { startToCloseTimeout: '1m' }),
  );

  function take(news: News): void {
    if (news.type === 'step.finished') {
      // A landing records its item's decision before the item does.
      if (results.has(news.key)) return;
      results.set(news.key, news.result);
    }
    if (news.type === 'agent.started' || news.type === 'agent.usage' || news.type === 'agent.ended') book(ledger, news);
    outbox.add(news);
  }

  return {
    ...{ results, ledger, take, close: outbox.close },
    emit: (event) => take({ ...event, at: Date.now() }),
    report({ id, news }) {
      if (!reported.has(id)) news.forEach(take);
      reported.add(id);
    },
  };
}

function isFull({ maxEvents }: RunOrder): boolean {
  const { historyLength, historySize } = workflowInfo();
  return historyLength > maxEvents || historySize > MAX_HISTORY_BYTES;
}
