import { spawnSync } from 'node:child_process';

/**
 * Whether a program works here, for `test.skipIf(missing('go', 'version'))`. A user's machine skips such a test by
 * name; CI installs everything, so there a missing program is an error.
 */
export function missing(program: string, ...args: string[]) {
  if (spawnSync(program, args.length ? args : ['--version'], { stdio: 'ignore' }).status === 0) return false;
  if (process.env.CI) throw new Error(`${program} is needed by these tests, and .ci/run did not provide it`);
  return true;
}

export const missingSandbox = () => missing('bwrap', '--ro-bind', '/', '/', '--unshare-pid', '--proc', '/proc', 'true');

/** A process whose parent was killed stays listed until the system collects it, which is not running. */
export const isRunning = (pid: number) =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
