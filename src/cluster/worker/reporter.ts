import type { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import type { StepEvent } from '../../model/events.ts';
import { type Delivery, type Pulse, type Report, SIGNALS, type StepOrder } from '../protocol.ts';

export const HEARTBEAT_MS = 500;
/** Usage is sent on in steps of about this size, because each signal lengthens the run's history. */
const WORTH_A_SIGNAL = { costUsd: 0.25, tokens: 100_000 };

export interface Reporter {
  emit(event: StepEvent | Delivery): void;
  /** Ends the heartbeats, and gives all that the run is not known to have heard. */
  close(): Report[];
}

/** Tells the run what an attempt does. What it is busy with goes only into heartbeats, which history does not keep. */
export function startReporter(context: Context, client: Client, { name, input, attempt }: StepOrder): Reporter {
  const { workflowExecution, activityId } = context.info;
  const pulse: Pulse = { key: input.key, activity: '', reports: [] };
  let open: { report: Report; costUsd: number; tokens: number } | undefined;
  let count = 0;
  const beat = (): void => context.heartbeat(pulse);
  const timer = setInterval(beat, HEARTBEAT_MS);
  beat();

  function openReport(): NonNullable<typeof open> {
    const report = { id: `${workflowExecution?.workflowId}/${activityId}/${count++}`, news: [] };
    pulse.reports.push(report);
    return { report, costUsd: 0, tokens: 0 };
  }

  /** In order, and with those that an earlier signal failed to bring. The run drops any that it has. */
  async function send(): Promise<void> {
    open = undefined;
    for (const report of [...pulse.reports]) {
      await client.workflow.getHandle(name).signal(SIGNALS.report, report);
      pulse.reports = pulse.reports.filter((other) => other !== report);
    }
  }

  function emit(event: StepEvent | Delivery): void {
    if (event.type === 'activity') {
      pulse.activity = event.text;
      return;
    }
    open ??= openReport();
    // An attempt that was given up on may still be spending, so each books under a key of its own.
    const key = 'key' in event && attempt > 1 ? { key: `${event.key}#${attempt}` } : {};
    open.report.news.push(event.type === 'delivery' ? event : { ...event, ...key, at: Date.now() });
    if (event.type === 'agent.started') pulse.activity = '';
    if (event.type === 'agent.usage') {
      open.costUsd += event.costUsd ?? 0;
      open.tokens += event.tokens ?? 0;
    }
    const due = open.costUsd >= WORTH_A_SIGNAL.costUsd || open.tokens >= WORTH_A_SIGNAL.tokens;
    // What cannot be sent now stays in the heartbeats, and goes with the outcome.
    if (due || event.type === 'agent.started') send().catch(() => {});
  }

  return {
    emit,
    close() {
      clearInterval(timer);
      return pulse.reports;
    },
  };
}
