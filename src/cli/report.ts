import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Fault, messageOf } from '../model/fault.ts';
import type { RunState } from '../model/state.ts';
import { readRun, runFolder, unattended } from '../runs/read.ts';
import { plain } from '../views/style.ts';
import { resumeCommand } from '../views/words.ts';
import { openUsersRepository, type Repository } from '../workspace/repository.ts';
import { type CommonFlags, printResult } from './output.ts';
import { pageOf } from './report/page.ts';

export async function run(id: string, flags: CommonFlags & { out?: string }): Promise<number> {
  const repository = await openUsersRepository(process.cwd());
  const state = readRun(repository.root, id);
  const file = await writeReport(repository, state, flags.out);
  if (unattended(repository.root, state))
    console.error(plain(`warning: this is the run as its client last saw it. Catch up with: ${resumeCommand(state)}`));
  printResult(flags, flags.json ? '' : plain(file), { id, outcome: state.outcome, file });
  return 0;
}

/** Returns the file's path. */
export async function writeReport(repository: Repository, state: RunState, out?: string): Promise<string> {
  const file = resolve(out ?? join(runFolder(repository.root, state.id), 'report.html'));
  const page = await pageOf(repository, state);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, page);
  } catch (error) {
    throw new Fault('invalid', `Could not write the report (${messageOf(error)}). Name another file with --out.`);
  }
  return file;
}
