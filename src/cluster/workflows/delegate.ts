import {
  ActivityFailure,
  CancellationScope,
  scheduleActivity,
  sleep,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import { Fault } from '../../model/fault.ts';
import type { FeatureSteps } from '../../model/feature.ts';
import type { StepInput } from '../../model/steps.ts';
import type { Governor, Surroundings } from '../../workflows/governor.ts';
import { replayable, type StepRecord } from '../../workflows/replay.ts';
import {
  agentQueueOf,
  faultData,
  faultFrom,
  type Outcome,
  type Pulse,
  type Report,
  type StepName,
  type StepOrder,
  type Terms,
} from '../protocol.ts';

const MAX_ATTEMPTS = 5;

/** Every step, and whether it holds up the landing queue, which is the one part of a feature that is serial. */
const URGENT: Record<StepName, boolean> = {
  measureBase: false,
  play: false,
  check: false,
  review: false,
  design: false,
  settleDesign: false,
  record: false,
  stack: false,
  retire: false,
  openBranch: true,
  move: true,
  checkTogether: true,
  join: true,
  land: true,
  smoke: true,
};

export interface Office extends StepRecord, Terms, Pick<Governor, 'govern'> {
  report(report: Report): void;
  /** The input with a new allowance, if it is an agent's. */
  admit(input: StepInput): Promise<StepInput>;
}

/** Steps that workers perform. `recall` cancels those under way, and waits to hear what they had spent. */
export function delegated(office: Office): { steps: FeatureSteps; recall(): Promise<unknown> } {
  const scope = new CancellationScope();
  const names = Object.keys(URGENT) as StepName[];
  const { steps, woundDown } = replayable<FeatureSteps, StepName>(office, office.govern, names, async (step, input) => {
    if ('milestone' in input) return input.milestone;
    // A worker keeps no worktree, and the client removes its own.
    return step === 'retire' ? null : delegate(office, scope, step, input);
  });
  return {
    steps,
    recall() {
      scope.cancel();
      return woundDown();
    },
  };
}

export function waiter({ emit }: Pick<StepRecord, 'emit'>): Surroundings['wait'] {
  return (key, seconds, reason) => {
    emit({ type: 'step.waiting', key, seconds, reason });
    return sleep(seconds * 1000);
  };
}

/** Each attempt is an activity of its own, and the server takes no outcome from one that it has given up on. */
async function delegate(office: Office, scope: CancellationScope, step: StepName, first: StepInput): Promise<unknown> {
  for (let attempt = 1, input = first; ; attempt++) {
    const order = { name: office.name, step, input, attempt };
    const outcome = await new CancellationScope({ parent: scope, cancellable: true })
      .run(() => schedule(office, order))
      .catch(cutOff);
    for (const report of outcome.reports) office.report(report);
    if ('result' in outcome) return outcome.result;
    if (outcome.fault) throw faultFrom(outcome.fault);
    if (scope.consideredCancelled) throw new Error('The run was stopped.');
    if (attempt === MAX_ATTEMPTS)
      throw new Fault('environment', `${input.key} lost its worker ${attempt} times. Look at the workers, and resume.`);
    const text = `The worker on ${input.key} stopped answering. Attempt ${attempt + 1} goes to the next free one.`;
    office.emit({ type: 'notice', level: 'warning', item: input.item?.id, text });
    input = await office.admit(input);
  }
}

function schedule({ patienceSeconds }: Terms, order: StepOrder): Promise<Outcome> {
  const { taskQueue } = workflowInfo();
  return scheduleActivity('step', [order], {
    taskQueue: 'role' in order.input ? agentQueueOf(taskQueue) : taskQueue,
    summary: order.step,
    priority: { priorityKey: URGENT[order.step] ? 1 : 3 },
    // Steps have their own time limits, and heartbeats show that a worker lives.
    startToCloseTimeout: '7 days',
    heartbeatTimeout: patienceSeconds * 1000,
    retry: { maximumAttempts: 1 },
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
  });
}

function cutOff(error: unknown): Outcome {
  const cause = error instanceof ActivityFailure ? error.cause : error;
  if (cause instanceof TimeoutFailure) return { reports: (cause.lastHeartbeatDetails as Pulse)?.reports ?? [] };
  return { fault: faultData(cause), reports: [] };
}
