import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { inspect, namesIn, removeFolder } from './files.ts';
import { scratchRoot } from './folders.ts';
import { liveOwner, thisOwner } from './owner.ts';

export const SPARE_PREFIX = 'spare-';
const SPARE_LIFETIME_MS = 24 * 60 * 60_000;

/** A path for a folder of this process's. Its name says whose it is, so that it can be swept after a crash. */
export function scratchPath(name = randomBytes(4).toString('hex')): string {
  return join(scratchRoot(), `${thisOwner()}-${name}`);
}

export function makeTemp(scratch: string): string {
  const temp = join(scratch, 'tmp');
  mkdirSync(temp, { recursive: true });
  return temp;
}

/** Removes the folders of processes that have died, and spare checkouts that nobody has wanted for a day. */
export async function sweepScratch(): Promise<void> {
  const root = scratchRoot();
  const isAbandoned = (name: string): boolean =>
    name.startsWith(SPARE_PREFIX)
      ? Date.now() - (inspect(join(root, name))?.mtimeMs ?? 0) > SPARE_LIFETIME_MS
      : /^\d+-\d+-/.test(name) && liveOwner(name) === undefined;
  await Promise.allSettled(
    namesIn(root)
      .filter(isAbandoned)
      .map((name) => removeFolder(join(root, name))),
  );
}
