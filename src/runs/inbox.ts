import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fault } from '../model/fault.ts';
import type { RunState } from '../model/state.ts';
import type { Run } from './run.ts';

const MAX_NOTE_CHARACTERS = 20_000;

export const STOPPED = { outcome: 'interrupted', message: 'It was stopped with `autobuild stop`.' } as const;

type Message = { type: 'steer'; note: string } | { type: 'stop' };

/** Leaves a message for the run's one writer. */
export function post(runFolder: string, message: Message): void {
  if (message.type === 'steer' && (!message.note.trim() || message.note.length > MAX_NOTE_CHARACTERS)) {
    throw new Fault('invalid', `A note needs from 1 to ${MAX_NOTE_CHARACTERS} characters.`);
  }
  const folder = join(runFolder, 'inbox');
  mkdirSync(folder, { recursive: true });
  const name = join(folder, `${Date.now()}-${randomUUID()}`);
  writeFileSync(`${name}.part`, JSON.stringify(message));
  renameSync(`${name}.part`, `${name}.json`);
}

/** Journals the notes that have arrived, and says whether a stop has. */
export function drainInbox(run: Run): { stop: boolean } {
  const folder = join(run.folder, 'inbox');
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  let stop = false;
  for (const name of names.sort()) {
    const message: Message = JSON.parse(readFileSync(join(folder, name), 'utf8'));
    if (message.type === 'stop') stop = true;
    else run.emit({ type: 'run.steered', note: message.note, reopens: hasConcluded(run.state) });
    rmSync(join(folder, name));
  }
  return { stop };
}

/** Whether the run came to its own end, as against being cut off. A note is then new work. */
export function hasConcluded({ outcome }: RunState): boolean {
  return !['running', 'interrupted', 'budget', 'error'].includes(outcome);
}
