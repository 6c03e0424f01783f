import type { BuildMilestone } from './build.ts';
import type { Decision, Outcome } from './decision.ts';
import type { Design } from './design.ts';
import type { GraphMilestone } from './graph.ts';
import type { Item } from './item.ts';
import type { LoopMilestone } from './loop.ts';
import type { Dispatch, Ending, Revision, RunHeader } from './run.ts';
import type { Role, Settings } from './settings.ts';
import type { Usage } from './usage.ts';

export const JOURNAL_VERSION = 1;

export type LogLevel = 'debug' | 'info' | 'warning' | 'error';

export interface Notice {
  type: 'notice';
  level: LogLevel;
  text: string;
  item?: string;
}

/** An item's work now stands on this base. */
interface Moved {
  type: 'item.moved';
  item: string;
  base: string;
  commit: string;
}

/** What a workflow announces, through the `record` step. */
export type Milestone =
  | Notice
  | { type: 'item.planned'; item: Item }
  | { type: 'item.designed'; item: string; design: Design }
  | Moved
  | { type: 'turn.decided'; item: string; turn: number; decision: Decision }
  /** `landed` is for good: the item is never revised again. */
  | { type: 'item.ended'; item: string; outcome: Outcome; reason?: string; landed?: boolean }
  /** The run's own branch moved, or another one took its place. */
  | { type: 'run.advanced'; commit: string; branch?: string }
  | GraphMilestone
  | LoopMilestone
  | BuildMilestone;

export interface StepLabel {
  key: string;
  step: string;
  item?: string;
  turn?: number;
  role?: Role;
  purpose?: string;
}

export type AgentEvent =
  | { type: 'agent.started'; key: string; role: Role; agent: string; item?: string; budgetOf?: string }
  | ({ type: 'agent.usage'; key: string } & Usage)
  /** A call that was `refused`, by a rate limit or for its credentials, is not counted unless it spent something. */
  | { type: 'agent.ended'; key: string; refused?: boolean };

/** What a step says while it runs. */
export type StepEvent =
  | AgentEvent
  | Notice
  | Moved
  | { type: 'activity'; key: string; text: string }
  | { type: 'person.needed'; text: string };

export interface Invocation {
  flags: Record<string, unknown>;
  settings: Settings;
}

export type RunEvent =
  | Milestone
  | StepEvent
  | ({ type: 'run.started'; version: number; header: RunHeader } & Invocation)
  | ({ type: 'run.resumed' } & Invocation)
  | { type: 'run.dispatched'; dispatch: Dispatch }
  | ({ type: 'run.ended' } & Ending)
  /** `reopens` when the run had ended, so that the note is new work. */
  | { type: 'run.steered'; note: string; reopens: boolean }
  | { type: 'item.revised'; item: string; revision: Revision }
  | ({ type: 'step.started' } & StepLabel)
  /** A part of a step that must not be done twice. */
  | { type: 'step.progressed'; key: string; result: unknown }
  | { type: 'step.waiting'; key: string; seconds: number; reason: string }
  | { type: 'step.abandoned'; key: string }
  | ({ type: 'step.finished'; result: unknown } & StepLabel);

/** `at` is in milliseconds since 1970. */
export type Stamped<Event> = Event & { at: number };
/** `seq` is the place of an event from a cluster among all that its dispatch has to tell. */
export type Entry = Stamped<RunEvent> & { seq?: number };

/** A milestone is journalled as its step's result, so that it is written exactly once. */
export function unwrap(entry: Entry): Entry {
  if (entry.type !== 'step.finished' || entry.step !== 'record') return entry;
  return { ...(entry.result as Milestone), at: entry.at };
}
