import type { Outcome } from './decision.ts';
import {
  type Entry,
  type Invocation,
  type Milestone,
  type Notice,
  type Stamped,
  type StepLabel,
  unwrap,
} from './events.ts';
import { applyToItem, forgetSkip, type ItemState } from './item-state.ts';
import { book, createLedger, type Ledger } from './ledger.ts';
import type { Dispatch, Ending, RunHeader, RunInput } from './run.ts';

export interface ActiveStep extends StepLabel {
  startedAt: number;
  activity?: string;
  waitingUntil?: number;
}

export interface StepSpan extends StepLabel {
  startedAt: number;
  endedAt: number;
}

/** Everything that a view may know of a run: the fold of its journal. */
export interface RunState extends RunHeader, Ending, Invocation {
  /** Where the run's branch stands, once that is not one item's commit. */
  commit?: string;
  /** Until the run ends on the cluster. `seen` is the `seq` of the last event from there. */
  dispatch?: Dispatch & { seen: number };
  items: Map<string, ItemState>;
  ledger: Ledger;
  active: Map<string, ActiveStep>;
  spans: StepSpan[];
  /** Each text once. */
  notices: Map<string, Notice>;
  steering: { note: string; reopens: boolean }[];
  /** All of them, for the views of one kind of run to pick from. */
  milestones: Stamped<Milestone>[];
  resumes: number;
  startedAt: number;
  updatedAt: number;
  /** Time between a start or a resume and the last event after it, added up. */
  workedMs: number;
}

/** Undefined for a journal in which no run began. */
export function fold(entries: Entry[]): RunState | undefined {
  const [first, ...rest] = entries;
  if (first?.type !== 'run.started') return undefined;
  const state = begin(first);
  for (const entry of rest) apply(state, entry);
  return state;
}

export function begin({ header, flags, settings, at }: Entry & { type: 'run.started' }): RunState {
  return {
    ...header,
    flags,
    settings,
    outcome: 'running',
    items: new Map(),
    ledger: createLedger(),
    active: new Map(),
    spans: [],
    notices: new Map(),
    steering: [],
    milestones: [],
    resumes: 0,
    startedAt: at,
    updatedAt: at,
    workedMs: 0,
  };
}

/** Changes the state in place, so that a run costs time in proportion to its events. */
export function apply(state: RunState, entry: Entry): void {
  const event = unwrap(entry);
  if (event !== entry) state.milestones.push(event as Stamped<Milestone>);
  if (state.outcome === 'running' && event.type !== 'run.resumed') state.workedMs += event.at - state.updatedAt;
  state.updatedAt = event.at;
  if (state.dispatch && entry.seq) state.dispatch.seen = entry.seq;
  applyToRun(state, event);
  applyToSteps(state, event);
  const item = 'item' in event && typeof event.item === 'string' && state.items.get(event.item);
  if (item) applyToItem(item, event);
}

/** An item that was under way when the run ended shares the run's outcome. */
export function outcomeOf(state: RunState, item: ItemState): Outcome {
  const alone = state.kind === 'task' && item.outcome === 'pending';
  return item.outcome === 'running' || alone ? state.outcome : item.outcome;
}

export function headOf(state: RunState): string {
  return state.commit ?? (state.kind === 'task' ? state.items.get(state.id)?.commit : undefined) ?? state.base;
}

export function runInputOf({ id, base, branch, items, resumes }: RunState): RunInput {
  const revised = [...items].flatMap(([itemId, { revision }]) => (revision ? [[itemId, revision] as const] : []));
  return { id, base, branch, resumes, revisions: Object.fromEntries(revised) };
}

function applyToRun(state: RunState, event: Entry): void {
  switch (event.type) {
    case 'run.resumed':
      Object.assign(state, { flags: event.flags, settings: event.settings, resumes: state.resumes + 1 });
      conclude(state, { outcome: 'running' });
      state.items.forEach(forgetSkip);
      break;
    case 'run.dispatched':
      state.dispatch = { ...event.dispatch, seen: 0 };
      break;
    case 'run.ended':
      conclude(state, event);
      break;
    case 'run.advanced':
      Object.assign(state, { commit: event.commit, branch: event.branch ?? state.branch });
      break;
    case 'run.steered':
      state.steering.push({ note: event.note, reopens: event.reopens });
      break;
    case 'item.planned':
      state.items.set(event.item.id, {
        outcome: 'pending',
        turns: [],
        ...state.items.get(event.item.id),
        item: event.item,
      });
      break;
    case 'notice':
      state.notices.set(event.text, event);
      break;
    case 'agent.started':
    case 'agent.usage':
    case 'agent.ended':
      book(state.ledger, event);
      break;
  }
}

function applyToSteps(state: RunState, event: Entry): void {
  if (event.type === 'step.started') {
    const { type: _, at, ...label } = event;
    state.active.set(event.key, { ...label, startedAt: at });
    return;
  }
  const active = 'key' in event && state.active.get(event.key);
  if (!active) return;
  if (event.type === 'agent.started') active.activity = undefined;
  if (event.type === 'activity') active.activity = event.text;
  if (event.type === 'step.waiting') active.waitingUntil = event.at + event.seconds * 1000;
  if (event.type === 'step.finished' || event.type === 'step.abandoned') {
    state.active.delete(event.key);
    state.spans.push({ ...active, endedAt: event.at });
  }
}

export function conclude(state: RunState, { outcome, message, fault }: Ending): void {
  Object.assign(state, { outcome, message, fault, dispatch: undefined });
  state.active.clear();
}
