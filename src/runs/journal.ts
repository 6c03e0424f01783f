import { closeSync, existsSync, fsyncSync, ftruncateSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Entry, JOURNAL_VERSION } from '../model/events.ts';
import { Fault, messageOf } from '../model/fault.ts';
import { openReserve } from './reserve.ts';

/** Losing one of these to a power cut loses nothing; the next entry's fsync takes them along. */
const FLEETING = new Set<Entry['type']>([
  'activity',
  'notice',
  'step.started',
  'agent.started',
  'agent.ended',
  'item.planned',
]);

/** These come from listeners to streams, where an error would end the process. Nothing depends on them. */
const REMARKS = new Set<Entry['type']>(['activity', 'notice']);

export interface Journal {
  append(entry: Entry): void;
  close(): void;
}

export function journalFile(folder: string): string {
  return join(folder, 'journal.jsonl');
}

/** The whole entries, and how many bytes they take. A last line that a crash tore is not among them. */
export function readJournal(folder: string): { entries: Entry[]; size: number } {
  const file = journalFile(folder);
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const size = bytes.lastIndexOf('\n') + 1;
  const lines = bytes.toString('utf8', 0, size).split('\n').slice(0, -1);
  const entries = lines.map((line, index) => parseEntry(line, `${file}:${index + 1}`));
  const [first] = entries;
  if (first?.type === 'run.started' && first.version > JOURNAL_VERSION) {
    throw new Fault('invalid', `${file} was written by a newer autobuild. Upgrade to open it.`);
  }
  return { entries, size };
}

/** Only the holder of the run's lock may open its journal. Whatever follows `size` is dropped. */
export function openJournal(folder: string, size: number): Journal {
  const file = journalFile(folder);
  const descriptor = openSync(file, 'a');
  let whole = size;
  ftruncateSync(descriptor, whole);
  const reserve = openReserve(folder);

  function write(entry: Entry): void {
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    try {
      writeFileSync(descriptor, line);
      if (!FLEETING.has(entry.type)) fsyncSync(descriptor);
      whole += line.length;
    } catch (error) {
      // Half a line in the middle would spoil every later one.
      ftruncateSync(descriptor, whole);
      throw error;
    }
  }

  function writeIntoReserve(entry: Entry): void {
    reserve.release();
    try {
      write(entry);
    } catch (error) {
      throw new Fault('environment', `Could not write ${file}: ${messageOf(error)}`);
    }
  }

  return {
    append(entry) {
      if (entry.type === 'agent.started') reserve.hold();
      try {
        write(entry);
      } catch {
        if (!REMARKS.has(entry.type)) writeIntoReserve(entry);
      }
    },
    close() {
      reserve.release();
      closeSync(descriptor);
    },
  };
}

function parseEntry(line: string, place: string): Entry {
  try {
    return JSON.parse(line);
  } catch {
    throw new Fault(
      'invalid',
      `${place}: this line is damaged. Delete it and those after it, then --resume; or start again with --fresh.`,
    );
  }
}
