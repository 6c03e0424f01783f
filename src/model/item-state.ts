import type { Decision, Outcome } from './decision.ts';
import type { Design } from './design.ts';
import type { Entry } from './events.ts';
import type { Evidence } from './evidence.ts';
import type { Item } from './item.ts';
import type { Revision } from './run.ts';
import type { Play } from './steps.ts';

export interface TurnState {
  number: number;
  plays: Play[];
  evidence?: Evidence;
  decision?: Decision;
  decidedAt?: number;
}

export interface ItemState {
  item: Item;
  outcome: Outcome;
  reason?: string;
  landed?: boolean;
  base?: string;
  commit?: string;
  design?: Design;
  revision?: Revision;
  turns: TurnState[];
  /** The last check. */
  evidence?: Evidence;
  /** A player's call began and has no result, so the worktree may hold work in progress. */
  playing?: boolean;
  startedAt?: number;
  endedAt?: number;
}

/** A turn counts once its work was looked at: a broken machine costs the player none. */
export function turnsUsed(state: ItemState): number {
  return state.turns.filter((turn) => turn.evidence ?? turn.decision).length;
}

export function lastDecision(state: ItemState): Decision | undefined {
  return state.turns.findLast((turn) => turn.decision)?.decision;
}

/** A skip or a spent budget holds for one invocation: what held the item back may since have been mended. */
export function forgetSkip(state: ItemState): void {
  if ((state.outcome !== 'skipped' && state.outcome !== 'budget') || state.landed) return;
  Object.assign(state, { outcome: state.startedAt ? 'running' : 'pending', reason: undefined, endedAt: undefined });
}

export function applyToItem(state: ItemState, event: Entry): void {
  switch (event.type) {
    case 'step.started':
      if (event.role === 'player') state.playing = true;
      if (event.role === 'player' || (event.role && state.outcome === 'pending')) reopen(state, event.at);
      break;
    case 'step.finished':
      applyResult(state, event);
      break;
    case 'item.started':
      reopen(state, event.at);
      break;
    case 'item.designed':
      state.design = event.design;
      break;
    case 'item.moved':
      Object.assign(state, { base: event.base, commit: event.commit });
      break;
    case 'item.revised': {
      const { base, commit, design } = event.revision;
      Object.assign(state, { revision: event.revision, base, commit, design, playing: false });
      const turn = state.turns.find(({ number }) => number === event.revision.turn);
      if (turn) turn.decision = undefined;
      reopen(state, event.at);
      break;
    }
    case 'turn.decided':
      Object.assign(turnOf(state, event.turn), { decision: event.decision, decidedAt: event.at });
      break;
    case 'item.ended':
      Object.assign(state, { outcome: event.outcome, reason: event.reason, landed: event.landed, endedAt: event.at });
      break;
  }
}

function applyResult(state: ItemState, event: Entry & { type: 'step.finished' }): void {
  if (event.step === 'play') {
    const play = event.result as Play;
    Object.assign(state, { base: play.base, commit: play.commit, playing: false });
    turnOf(state, event.turn ?? 1).plays.push(play);
  } else if (event.step === 'check') {
    state.evidence = event.result as Evidence;
    if (event.turn) turnOf(state, event.turn).evidence = state.evidence;
  }
}

function reopen(state: ItemState, at: number): void {
  Object.assign(state, { outcome: 'running', reason: undefined, endedAt: undefined, startedAt: state.startedAt ?? at });
}

function turnOf(state: ItemState, number: number): TurnState {
  const known = state.turns.findLast((turn) => turn.number === number);
  if (known) return known;
  const turn = { number, plays: [] };
  state.turns.push(turn);
  return turn;
}
