// Cuts a small run off again and again, by `kill -9` or by a full disk, and resumes it until it ends.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { bookedUsd, callProblems, endOf, lostWork, processesLeft, spendingProblems } from './kill-checks.mjs';

const PRELOAD = new URL('kill-at.mjs', import.meta.url).href;

/**
 * Each of `faults` is `{ at, after, delayMs, group, fill }` and strikes one invocation; see kill-at.mjs. Gives how the run
 * ended, the faults that stopped it, and every problem.
 */
export async function trial(project, faults) {
  const [struck, problems] = [[], []];
  const filler = join(project.disk, 'filler');
  for (const fault of [...faults, undefined]) {
    const [booked, calls] = [bookedUsd(project), project.calls().length];
    const result = await project.run(['--resume'], fault && environmentOf(fault, filler));
    const filled = existsSync(filler);
    problems.push(...(await processesLeft(project)));
    rmSync(filler, { force: true });
    if (fault && (result.code === null || (filled && result.code !== 0))) {
      struck.push({ ...fault, message: result.json?.message });
      if (filled) problems.push(...adviceProblems(result));
      continue;
    }
    if (result.code !== 0) problems.push(`it ended with exit ${result.code}:\n${result.stderr.slice(-1500)}`);
    if (!filled) problems.push(...spendingProblems(result, booked, project.calls().length - calls));
    problems.push(...callProblems(project), ...lostWork(project));
    return { end: endOf(project, result), struck, problems };
  }
}

export function environmentOf({ at = 1, after, delayMs, group, fill }, filler) {
  return {
    NODE_OPTIONS: `--import=${PRELOAD}`,
    KILL_AT: String(at),
    ...(after && { KILL_AFTER: after }),
    ...(delayMs && { KILL_DELAY_MS: String(delayMs) }),
    ...(group && { KILL_GROUP: '1' }),
    ...(fill && { FILL_FILE: filler }),
  };
}

function adviceProblems({ code, json, stderr }) {
  const helps = code === 2 && json?.outcome === 'error' && /disk is full.*--resume/s.test(json.message);
  return helps ? [] : [`on a full disk it exited ${code}, and said: ${json?.message ?? stderr.slice(-1500)}`];
}
