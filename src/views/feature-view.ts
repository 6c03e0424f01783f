import type { Entry } from '../model/events.ts';
import { type Evidence, failedGates, type Gate } from '../model/evidence.ts';
import type { ItemState } from '../model/item-state.ts';
import { someOf } from '../model/names.ts';
import type { RunState } from '../model/state.ts';
import type { KindView, LogLine } from './kind-view.ts';
import { MARKS, paint, plain } from './style.ts';
import { resumeCommand, shellWord } from './words.ts';

const MAX_NAMES = 4;

export const featureView: KindView = { logLine, waitingFor, nextCommands };

function logLine(event: Entry, state: RunState): LogLine | undefined {
  const line = (item: string | undefined, text: string): LogLine => ({
    level: 'info',
    text: `${paint('cyan', item ?? state.id)}  ${text}`,
  });
  switch (event.type) {
    case 'item.started':
      return line(
        event.item,
        event.early.length ? plain(`starts early, on ${someOf(event.early, MAX_NAMES)}`) : 'starts',
      );
    case 'turn.footing':
      return event.moved ? line(event.item, 'moves onto the newest work before its next turn') : undefined;
    case 'item.ended': {
      const unworked = event.outcome === 'skipped' || !state.items.get(event.item)?.startedAt;
      return unworked ? line(event.item, paint('dim', `skipped. ${event.reason ?? ''}`)) : undefined;
    }
    case 'step.finished': {
      if (event.step === 'smoke') {
        const { status, message } = event.result as Gate;
        return line(event.item, `${MARKS[status]} smoke: ${plain(message)}`);
      }
      const passed = event.step === 'checkTogether' && failedGates(event.result as Evidence).length === 0;
      return passed ? line(event.item, `${MARKS.pass} no gate failed together with what has landed`) : undefined;
    }
    default:
      return undefined;
  }
}

function waitingFor({ item, outcome, landed, reason, turns }: ItemState, state: RunState): string | undefined {
  if (outcome === 'approved') return landed ? 'landed' : undefined;
  if (outcome === 'skipped') return `skipped. ${reason ?? ''}`;
  if (outcome !== 'pending' && outcome !== 'running') return undefined;
  const awaited = (item.dependencies ?? []).filter((id) => state.items.has(id) && !state.items.get(id)?.landed);
  if (outcome === 'pending')
    return awaited.length ? `waits for ${someOf(awaited, MAX_NAMES)}` : 'waits for a free slot';
  // With no step under way, a turn that has no decision yet has been approved by the coach.
  const last = turns.at(-1);
  if (!last || last.decision) return 'waits for a free slot';
  return awaited.length
    ? `reviewed; waits for ${someOf(awaited, MAX_NAMES)} to land`
    : 'reviewed; waits its turn to land';
}

/** A run that ended well may still have tasks left, for a person or for another invocation. */
function nextCommands(state: RunState): string[] | undefined {
  const left = [...state.items.values()].filter(({ item, outcome }) => item.file && outcome !== 'approved');
  const failed = left.some(({ outcome }) => outcome !== 'pending' && outcome !== 'skipped');
  const waits = state.outcome === 'approved' || (state.outcome === 'blocked' && !failed);
  if (left.length === 0 || !waits) return undefined;
  const byHand = left.some(({ outcome, startedAt }) => outcome === 'skipped' && !startedAt);
  return [
    ...(byHand ? [plain(`# Commit your part in ${state.worktree}, and set its status to completed. Then:`)] : []),
    resumeCommand(state),
    `autobuild complete ${shellWord(state.id)} --force --merge  # or take only what has landed`,
  ];
}
