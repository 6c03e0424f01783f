import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../model/fault.ts';
import type { RunState } from '../model/state.ts';
import { journalFile } from './journal.ts';
import { listRuns, readRun, runFolder } from './read.ts';

export type Overview<View> = { id: string; updatedAt: number } & ({ view: View } | { problem: string });

/** Every run, newest first. An ended run's view is kept beside its journal, so that a list folds only what has changed. */
export function listOverviews<View>(root: string, viewOf: (state: RunState) => View): Overview<View>[] {
  return listRuns(root)
    .map((id): Overview<View> => {
      const { size, mtimeMs: updatedAt } = statSync(journalFile(runFolder(root, id)));
      try {
        return { id, updatedAt, view: remembered(root, id, `${manifest.version} ${size} ${updatedAt}`, viewOf) };
      } catch (error) {
        return { id, updatedAt, problem: messageOf(error) };
      }
    })
    .sort((one, other) => other.updatedAt - one.updatedAt);
}

function remembered<View>(root: string, id: string, stamp: string, viewOf: (state: RunState) => View): View {
  const file = join(runFolder(root, id), 'overview.json');
  const kept = attempt<{ stamp: string; view: View }>(() => JSON.parse(readFileSync(file, 'utf8')));
  if (kept?.stamp === stamp) return kept.view;
  const state = readRun(root, id);
  const view = viewOf(state);
  if (state.outcome !== 'running') attempt(() => writeFileSync(file, JSON.stringify({ stamp, view })));
  return view;
}

/** The kept view only saves time, so failing to read or write it is no error. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
