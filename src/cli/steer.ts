import { hasConcluded, post } from '../runs/inbox.ts';
import { readRun, runFolder } from '../runs/read.ts';
import { plain } from '../views/style.ts';
import { resumeCommand } from '../views/words.ts';
import { openRepository } from '../workspace/repository.ts';
import { type CommonFlags, printResult } from './output.ts';

export async function run(id: string, note: string, flags: CommonFlags): Promise<number> {
  const { root } = await openRepository(process.cwd());
  const state = readRun(root, id);
  post(runFolder(root, id), { type: 'steer', note: note.trim() });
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
