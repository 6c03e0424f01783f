import type { Entry, LogLevel } from '../model/events.ts';
import type { ItemState } from '../model/item-state.ts';
import type { RunState } from '../model/state.ts';

export interface LogLine {
  level: LogLevel;
  /** Safe for a terminal. */
  text: string;
}

/** What one kind of run adds to the views that all kinds share. */
export interface KindView {
  /** Takes the place of the result's `items`. */
  resultItems?(state: RunState): object[];
  /** Takes the place of the summary's account of each item. */
  summary?(state: RunState): string[];
  /** Follows that account. */
  closing?(state: RunState): string[];
  /** Takes the place of the commands that the summary suggests. */
  nextCommands?(state: RunState): string[] | undefined;
  logLine?(event: Entry, state: RunState): LogLine | undefined;
  /** What an item with no step under way is waiting for. */
  waitingFor?(item: ItemState, state: RunState): string | undefined;
}
