import { mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { liveOwner, thisOwner } from './owner.ts';

// A lock is `lock.<n>`, and the highest n counts. It is a symbolic link whose target names the holder, because a link
// is created exclusively and with its content in one step. The number never goes down, so that a slow process cannot
// take a lock that has since been passed on.

const FREE = 'free';
const POLL_MS = 15;
const queues = new Map<string, Promise<unknown>>();

export function tryLock(folder: string): { release(): void } | { holder: number } {
  mkdirSync(folder, { recursive: true });
  for (;;) {
    const { number, holder } = currentLock(folder);
    if (holder !== undefined) return { holder };
    if (!claim(folder, number + 1, thisOwner())) continue;
    return { release: () => void claim(folder, number + 2, FREE) };
  }
}

/** The id of the live process that holds the lock. */
export function lockHolder(folder: string): number | undefined {
  return currentLock(folder).holder;
}

/** Waits its turn, in order within this process and by polling among processes. */
export async function withLock<T>(folder: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const earlier = queues.get(folder) ?? Promise.resolve();
  const turn = unlessAborted(earlier, signal).then(() => holding(folder, work, signal));
  const last: Promise<unknown> = Promise.allSettled([earlier, turn]).then(
    () => queues.get(folder) === last && queues.delete(folder),
  );
  queues.set(folder, last);
  return turn;
}

async function holding<T>(folder: string, work: () => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  for (;;) {
    signal?.throwIfAborted();
    const lock = tryLock(folder);
    if ('holder' in lock) {
      await sleep(POLL_MS);
      continue;
    }
    try {
      return await work();
    } finally {
      lock.release();
    }
  }
}

function unlessAborted(promise: Promise<unknown>, signal: AbortSignal | undefined): Promise<unknown> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal?.reason);
    signal?.addEventListener('abort', onAbort);
    void promise.then(resolve).finally(() => signal?.removeEventListener('abort', onAbort));
  });
}

function currentLock(folder: string): { number: number; holder?: number } {
  for (;;) {
    const number = Math.max(0, ...lockNumbers(folder));
    if (number === 0) return { number };
    const owner = ignoring(['ENOENT'], () => readlinkSync(join(folder, `lock.${number}`)));
    if (owner !== undefined) return { number, holder: liveOwner(owner) };
  }
}

/** Whether `lock.<number>` is now ours and the highest. Lower ones are cleared away. */
function claim(folder: string, number: number, owner: string): boolean {
  const created = ignoring(['EEXIST', 'ENOENT'], () => {
    symlinkSync(owner, join(folder, `lock.${number}`));
    return true;
  });
  if (!created) return false;
  const numbers = lockNumbers(folder);
  const highest = Math.max(...numbers);
  for (const lower of numbers.filter((other) => other < highest)) {
    rmSync(join(folder, `lock.${lower}`), { force: true });
  }
  return highest === number;
}

function lockNumbers(folder: string): number[] {
  const names = ignoring(['ENOENT'], () => readdirSync(folder)) ?? [];
  return names.filter((name) => /^lock\.\d+$/.test(name)).map((name) => Number(name.slice('lock.'.length)));
}

function ignoring<T>(codes: string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}
