import type { RunState } from '../model/state.ts';
import { hasConcluded, post } from '../runs/inbox.ts';
import { readRun, runFolder, unattended } from '../runs/read.ts';
import { plain } from '../views/style.ts';
import { resumeCommand } from '../views/words.ts';
import { openUsersRepository } from '../workspace/repository.ts';
import { type CommonFlags, printResult } from './output.ts';
import { attachToTheEnd, fromAfar } from './run/cluster.ts';

export async function run(id: string, note: string, flags: CommonFlags): Promise<number> {
  const { root } = await openUsersRepository(process.cwd());
  const state = await currentState(root, id);
  post(runFolder(root, id), { type: 'steer', note: note.trim() });
  const dispatch = unattended(root, state);
  if (dispatch) await (await fromAfar()).tell(dispatch, { note: note.trim() });
  const effect = hasConcluded(state)
    ? `reopens ${id} with your note as new work`
    : `puts your note into ${id}'s next prompts`;
  const text =
    state.outcome === 'running'
      ? `Your note goes into ${id}'s next prompts.`
      : `This ${effect}:\n  ${resumeCommand(state)}`;
  printResult(flags, plain(text), { id, outcome: state.outcome, note });
  return 0;
}

/** A note on a run that has ended is new work, so one that ended on a cluster unseen is brought home first. */
async function currentState(root: string, id: string): Promise<RunState> {
  const state = readRun(root, id);
  const dispatch = unattended(root, state);
  return dispatch && (await (await fromAfar()).hasEnded(dispatch)) ? attachToTheEnd(root, state) : state;
}
