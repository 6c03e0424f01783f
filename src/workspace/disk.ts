import { statfsSync } from 'node:fs';
import { Fault, messageOf } from '../model/fault.ts';

const LEAST_BYTES = 1024 * 1024;
const ADVICE = 'Make room, then run the command again; a run goes on with --resume.';

/** How the system and git say it. A failed checkout has been cleared away by then, so the disk no longer shows it. */
const NO_SPACE =
  /no space left on device|disk quota exceeded|out of diskspace|^git \S+ failed: error: unable to write file/i;

/** On a full disk, tests and agents fail in ways that look like a player's fault. */
export function requireRoom(folders: string[]): void {
  const full = folders.find(isFull);
  if (full) throw new Fault('environment', `The disk is full at ${full}. ${ADVICE}`);
}

/** Runs work that is not to begin on a full disk, and whose result or error means nothing once the disk has filled. */
export async function withRoom<Result>(folders: string[], work: () => Promise<Result>): Promise<Result> {
  requireRoom(folders);
  try {
    return await work();
  } catch (error) {
    throw explainFullDisk(error);
  } finally {
    requireRoom(folders);
  }
}

/** Adds what to do to an error that a full disk caused, and leaves any other as it is. */
export function explainFullDisk(error: unknown): unknown {
  const message = messageOf(error);
  const cause = message.split('\n').find((line) => NO_SPACE.test(line));
  if (!cause || message.endsWith(ADVICE) || (error instanceof Fault && error.kind !== 'environment')) return error;
  return new Fault('environment', `The disk is full (${cause.trim()}). ${ADVICE}`);
}

function isFull(folder: string): boolean {
  try {
    // Some file systems keep no count of blocks or of files, and say 0 for all.
    const { blocks, bavail, bsize, files, ffree } = statfsSync(folder);
    return (blocks > 0 && bavail * bsize < LEAST_BYTES) || (files > 0 && ffree === 0);
  } catch {
    return false;
  }
}
