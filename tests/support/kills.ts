import fc from 'fast-check';

export { repeatedCalls } from './kill-checks.mjs';

const PRELOAD = new URL('kill-at.mjs', import.meta.url).href;

/**
 * Runs `args` again and again with `--resume`, killing it at each `next()`, until it ends by itself. A point is
 * counted from the start of each invocation; see kill-at.mjs.
 */
export async function killUntilDone(
  project,
  args: string[],
  next: (kills: number) => { at: number; delayMs?: number },
) {
  for (let kills = 0; kills < 300; kills++) {
    const { at, delayMs } = next(kills);
    const env = {
      NODE_OPTIONS: `--import=${PRELOAD}`,
      KILL_AT: String(at),
      KILL_DELAY_MS: delayMs ? String(delayMs) : '',
    };
    const result = await project.start([...args, '--resume'], { env }).ended;
    if (result.code !== null) return { ...result, kills };
  }
  throw new Error('The run makes no progress between kills.');
}

export function seededKills(seed: number, { most, longestDelayMs }) {
  const kill = fc.record({
    at: fc.integer({ min: 2, max: most }),
    delayMs: fc.integer({ min: 0, max: longestDelayMs }),
  });
  const plan = fc.sample(fc.noBias(kill), { seed, numRuns: 300 });
  return (kills: number) => plan[kills];
}
