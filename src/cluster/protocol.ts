import type { RunEvent, Stamped } from '../model/events.ts';
import { Fault, type FaultKind, messageOf } from '../model/fault.ts';
import type { FeatureSteps } from '../model/feature.ts';
import type { Spending } from '../model/ledger.ts';
import type { Ending } from '../model/run.ts';
import type { Budget, Settings } from '../model/settings.ts';
import type { StepInput } from '../model/steps.ts';
import type { FeatureInput } from '../workflows/feature.ts';
import type { TaskInput } from '../workflows/task.ts';

// What the client, the workflows and the workers say to each other. All but `Setup` ends up in Temporal's history.

export const SIGNALS = { steer: 'steer', stop: 'stop', report: 'report' } as const;

export type Job = { kind: 'task'; input: TaskInput } | { kind: 'feature'; input: FeatureInput };
export type StepName = keyof FeatureSteps;

export interface Terms {
  /** Of this dispatch: the id of its workflow, and the folder of its refs. */
  name: string;
  /** How long a worker may be silent before its work goes to another. */
  patienceSeconds: number;
}

export interface RunOrder extends Terms {
  job: Job;
  /** The length of history at which the dispatch winds down. */
  maxEvents: number;
  results: [key: string, result: unknown][];
  budget: Budget;
  spent: { run: Spending; items: [string, Spending][] };
  steering: string[];
}

/** `full` when it stopped only because its history had grown long, so that a new dispatch can go straight on. */
export type RunEnding = Ending & { full?: boolean };

/** What a worker needs to know of a run. It travels through `origin`, because commands may hold secrets. */
export interface Setup {
  version: string;
  runId: string;
  base: string;
  settings: Settings;
  /** The entries of `copy` that match a file where the run was started. */
  copied: string[];
  /** All that the order names. */
  commits: string[];
}

/** What an attempt has left on `origin`. */
export interface Delivery {
  type: 'delivery';
  commits: string[];
  parcel?: string;
}

/** What the client takes in, in order. */
export type News = Stamped<RunEvent> | Delivery;

/** It may arrive twice, by signal and with the attempt's outcome. */
export interface Report {
  id: string;
  news: News[];
}

export interface StepOrder {
  name: string;
  step: StepName;
  input: StepInput;
  attempt: number;
}

export interface FaultData {
  kind: FaultKind;
  message: string;
  retryAfterSeconds?: number;
}

/** With neither `result` nor `fault`, the attempt was cut off. */
export interface Outcome {
  result?: unknown;
  fault?: FaultData;
  reports: Report[];
}

/** The details of a heartbeat. Those of the last one outlive a worker that is killed. */
export interface Pulse {
  key: string;
  activity: string;
  reports: Report[];
}

export function faultData(error: unknown): FaultData {
  const { kind, retryAfterSeconds } = error instanceof Fault ? error : new Fault('environment', '');
  return { kind, message: messageOf(error), retryAfterSeconds };
}

export function faultFrom({ kind, message, retryAfterSeconds }: FaultData): Fault {
  return new Fault(kind, message, retryAfterSeconds);
}

/** Agent calls have a queue of their own, so that a check or a landing never waits behind one. */
export function agentQueueOf(taskQueue: string): string {
  return `${taskQueue}-agents`;
}

export function itemWorkflowId(name: string, item: string): string {
  return `${name}/${item}`;
}
