import { defineSignal } from '@temporalio/workflow';
import type { Ending } from '../../model/run.ts';
import type { Grant } from '../../workflows/governor.ts';
import type { Assignment, Reply, Request } from '../../workflows/graph/messages.ts';
import type { TaskInput } from '../../workflows/task.ts';
import type { FaultData, News, Report, RunOrder, Terms } from '../protocol.ts';

// What passes between a run's workflow and the workflow of one of its items.

export type ItemWork = { task: TaskInput } | { assignment: Assignment };
export type ItemOrder = Terms & Pick<RunOrder, 'results'> & ItemWork;

/** A request is for the scheduler. Otherwise the item wants to call an agent, which `payer` pays for. */
export type Question = { request: Request } | { payer: string | undefined };
export type Response = { value: Reply | Grant } | { fault: FaultData };

export type Line =
  { news: News } | { report: Report } | { number: number; question: Question } | { parked: Ending; vital: boolean };

/** An item is at rest when it is not `busy` and has `heard` every response. */
export interface Letter {
  item: string;
  lines: Line[];
  heard: number;
  busy: boolean;
}

export const letterSignal = defineSignal<[Letter]>('letter');
export const responseSignal = defineSignal<[number, Response]>('response');
export const haltSignal = defineSignal('halt');
