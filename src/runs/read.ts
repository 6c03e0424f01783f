import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Fault } from '../model/fault.ts';
import { conclude, fold, type RunState } from '../model/state.ts';
import { lockHolder } from '../workspace/lock.ts';
import { journalFile, readJournal } from './journal.ts';

export function runFolder(root: string, id: string): string {
  if (id !== basename(id) || id.startsWith('.')) throw new Fault('missing', `"${id}" is not the id of a run.`);
  return join(root, '.guardkit', 'runs', id);
}

export function listRuns(root: string): string[] {
  const folder = join(root, '.guardkit', 'runs');
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((id) => existsSync(journalFile(join(folder, id))));
}

/** A run as anyone but its writer sees it. */
export function readRun(root: string, id: string): RunState {
  const folder = runFolder(root, id);
  // Asked first: a run that ends between the two questions must not look killed.
  const alive = existsSync(folder) && lockHolder(folder) !== undefined;
  const state = fold(readJournal(folder).entries);
  if (!state) throw new Fault('missing', `There is no run ${id}. \`autobuild status\` lists the runs.`);
  if (needsWriter(state) && !alive) conclude(state, KILLED);
  return state;
}

/** A run on a cluster goes on with no process here. */
export function needsWriter({ outcome, dispatch }: RunState): boolean {
  return outcome === 'running' && !dispatch;
}

/** Where the run is, when it is on a cluster and no client is attached to it. */
export function unattended(root: string, { id, dispatch }: RunState): RunState['dispatch'] {
  return dispatch && lockHolder(runFolder(root, id)) === undefined ? dispatch : undefined;
}

export const KILLED = { outcome: 'interrupted', message: 'Its process ended without warning.' } as const;
