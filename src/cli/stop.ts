import { setTimeout } from 'node:timers/promises';
import { post, STOPPED } from '../runs/inbox.ts';
import { readRun, runFolder, unattended } from '../runs/read.ts';
import { resultOf } from '../views/result.ts';
import { plain } from '../views/style.ts';
import { resumeCommand } from '../views/words.ts';
import { lockHolder } from '../workspace/lock.ts';
import { openUsersRepository } from '../workspace/repository.ts';
import { type CommonFlags, printResult } from './output.ts';
import { attachToTheEnd, fromAfar } from './run/cluster.ts';

const PATIENCE_MS = 20_000;

export async function run(id: string, flags: CommonFlags): Promise<number> {
  const { root } = await openUsersRepository(process.cwd());
  const before = readRun(root, id);
  if (before.outcome !== 'running') {
    printResult(flags, plain(`${id} is not running: it ended ${before.outcome}.`), resultOf(before));
    return 0;
  }
  const folder = runFolder(root, id);
  const dispatch = unattended(root, before);
  if (dispatch) await (await fromAfar()).tell(dispatch, { stop: STOPPED });
  post(folder, { type: 'stop' });
  if (dispatch) await attachToTheEnd(root, before);
  for (let waited = 0; waited < PATIENCE_MS && lockHolder(folder) !== undefined; waited += 50) await setTimeout(50);
  const state = readRun(root, id);
  if (!['running', 'interrupted'].includes(state.outcome)) {
    printResult(flags, plain(`${id} had already ended ${state.outcome}.`), resultOf(state));
    return 0;
  }
  const text =
    state.outcome === 'running' ? `${id} has been asked to stop, and is still winding down.` : `${id} has stopped.`;
  printResult(flags, plain(`${text} To go on:\n  ${resumeCommand(state)}`), resultOf(state));
  return 0;
}
