import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { type Entry, type RunEvent, unwrap } from '../model/events.ts';
import { Fault } from '../model/fault.ts';
import { apply, begin, fold, type RunState } from '../model/state.ts';
import { ownFolder } from '../workspace/folders.ts';
import { tryLock } from '../workspace/lock.ts';
import type { Repository } from '../workspace/repository.ts';
import { journalFile, openJournal, readJournal } from './journal.ts';
import { KILLED, needsWriter, runFolder } from './read.ts';

/** What stays in a run's folder when it starts afresh. */
const LASTING = /^(?:lock\..*|blobs|earlier)$/;

/** A run that this process writes. */
export interface Run {
  folder: string;
  state: RunState;
  /** The results of finished steps and of parts of steps, by key. */
  results: Map<string, unknown>;
  /** An event from a cluster comes with its own stamp. */
  emit(event: RunEvent, stamp?: Pick<Entry, 'at' | 'seq'>): void;
  /** The listener gets each later event, after the state has taken it in. */
  subscribe(listener: (event: Entry) => void): void;
  close(): void;
}

/** Takes the run's lock, at once if its holder is dead. */
export function claimRun(repository: Repository, id: string): { folder: string; release(): void } {
  ownFolder(repository, 'runs');
  const folder = runFolder(repository.root, id);
  mkdirSync(folder, { recursive: true });
  const lock = tryLock(folder);
  if ('holder' in lock) {
    throw new Fault(
      'environment',
      `${id} is already running, in process ${lock.holder}. Wait for it, or end it with \`autobuild stop ${id}\`.`,
    );
  }
  return { folder, release: () => lock.release() };
}

/** Begins a journal. What an earlier run of this id left moves to `earlier/<n>/`. */
export function startRun(folder: string, started: RunEvent & { type: 'run.started' }): Run {
  if (existsSync(journalFile(folder))) archive(folder);
  const entry = { ...started, at: Date.now() };
  return attach(folder, begin(entry), { entries: [], size: 0 }, entry);
}

/** Undefined when no run began in this folder. */
export function reopenRun(folder: string): Run | undefined {
  const journal = readJournal(folder);
  const state = fold(journal.entries);
  if (!state) return undefined;
  const closing = needsWriter(state) ? ({ type: 'run.ended', ...KILLED, at: state.updatedAt } as const) : undefined;
  if (closing) apply(state, closing);
  return attach(folder, state, journal, closing);
}

function attach(folder: string, state: RunState, written: ReturnType<typeof readJournal>, first?: Entry): Run {
  const journal = openJournal(folder, written.size);
  const listeners: ((event: Entry) => void)[] = [];
  const results = new Map<string, unknown>();
  const remember = (entry: Entry): void => {
    if (entry.type === 'step.finished' || entry.type === 'step.progressed') results.set(entry.key, entry.result);
  };
  written.entries.forEach(remember);
  if (first) journal.append(first);
  return {
    folder,
    state,
    results,
    emit(event, stamp) {
      const entry = { ...event, at: Date.now(), ...stamp };
      journal.append(entry);
      remember(entry);
      apply(state, entry);
      for (const listener of listeners) listener(unwrap(entry));
    },
    subscribe: (listener) => listeners.push(listener),
    close: journal.close,
  };
}

function archive(folder: string): void {
  const earlier = join(folder, 'earlier');
  mkdirSync(earlier, { recursive: true });
  const target = join(earlier, String(readdirSync(earlier).length + 1));
  mkdirSync(target);
  for (const name of readdirSync(folder)) {
    if (!LASTING.test(name)) renameSync(join(folder, name), join(target, name));
  }
}
