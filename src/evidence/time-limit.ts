import type { Checkout, CommandOptions } from '../workspace/checkout.ts';
import { afterAwake } from '../workspace/clock.ts';
import { Excerpt } from '../workspace/excerpt.ts';
import type { ProcessResult } from '../workspace/process.ts';

const TIMES_THE_BASE = 5;
const FLOOR_MS = 30_000;
/** For the base itself, and for a command that has no figure there. */
export const GENEROUS_MS = 30 * 60_000;
const FIRST_FIGURE_MS = 10 * 60_000;

/** Milliseconds, which may not be known yet because the base is still being measured. */
export type Limit = number | Promise<number>;

/** How long a command may take, given how it did on the base. */
export function limitAfter(onBase: ProcessResult | undefined): number {
  if (!onBase) return FIRST_FIGURE_MS;
  return onBase.timedOut ? GENEROUS_MS : Math.max(FLOOR_MS, TIMES_THE_BASE * onBase.seconds * 1000);
}

/** Starts the command at once, and holds it to its limit from the moment that is known. */
export async function runWithin(
  limit: Limit,
  checkout: Pick<Checkout, 'run'>,
  command: string,
  options: CommandOptions,
): Promise<ProcessResult> {
  if (typeof limit === 'number') return checkout.run(command, { ...options, timeoutMs: limit });
  const started = performance.now();
  const late = new AbortController();
  const excerpt = new Excerpt();
  const running = checkout.run(command, {
    ...options,
    timeoutMs: GENEROUS_MS,
    signal: AbortSignal.any([late.signal, ...(options.signal ? [options.signal] : [])]),
    onOutput(chunk, stream) {
      excerpt.add(chunk);
      options.onOutput?.(chunk, stream);
    },
  });
  let cancel: (() => void) | undefined;
  try {
    const ms = await Promise.race([limit, running.then(() => undefined)]);
    if (ms !== undefined) cancel = afterAwake(Math.max(0, started + ms - performance.now()), () => late.abort());
    return await running;
  } catch (error) {
    if (options.signal?.aborted || !late.signal.aborted) throw error;
    return {
      exitCode: undefined,
      timedOut: true,
      seconds: (performance.now() - started) / 1000,
      output: excerpt.toString(),
    };
  } finally {
    cancel?.();
  }
}

export function describeTimeout(command: string, result: ProcessResult, onBase: ProcessResult | undefined): string {
  const usual = onBase && !onBase.timedOut ? ', though it finishes on the base' : '';
  return `\`${command}\` timed out and was ended after ${Math.round(result.seconds)}s${usual}. Look for an endless loop, a wait that never ends, or a server or timer left running.`;
}
