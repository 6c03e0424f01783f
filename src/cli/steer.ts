import { messageOf } from '../model/fault.ts';
import type { Dispatch } from '../model/run.ts';
import { hasConcluded, post } from '../runs/inbox.ts';
import { readRun, runFolder, unattended } from '../runs/read.ts';
import { plain } from '../views/style.ts';
import { resumeCommand } from '../views/words.ts';
import { openRepository } from '../workspace/repository.ts';
import { type CommonFlags, printResult } from './output.ts';
import { fromAfar } from './run/cluster.ts';

export async function run(id: string, note: string, flags: CommonFlags): Promise<number> {
  const { root } = await openRepository(process.cwd());
  const state = readRun(root, id);
  post(runFolder(root, id), { type: 'steer', note: note.trim() });
  const dispatch = unattended(root, state);
  const missed = dispatch && (await passOn(dispatch, note.trim()));
  const effect = hasConcluded(state)
    ? `reopens ${id} with your note as new work`
    : `puts your note into ${id}'s next prompts`;
  const text =
    state.outcome === 'running'
      ? missed
        ? `${missed}\nYour note is kept, and reaches ${id} once you attach to it:\n  ${resumeCommand(state)}`
        : `Your note goes into ${id}'s next prompts.`
      : `This ${effect}:\n  ${resumeCommand(state)}`;
  printResult(flags, plain(text), { id, outcome: state.outcome, note });
  return 0;
}

/** Gives a note to a run on a cluster, or says why not. */
async function passOn(dispatch: Dispatch, note: string): Promise<string | undefined> {
  try {
    return (await (await fromAfar()).tell(dispatch, { note })) ? undefined : 'The run has ended on the cluster.';
  } catch (error) {
    return messageOf(error);
  }
}
