import { execa } from 'execa';
import { Fault } from '../../model/fault.ts';
import { packageFile } from '../../workspace/folders.ts';
import { exitCodeOf } from '../exit-code.ts';

/** Runs the command itself, so that a button does all that it does, on a cluster too. Returns what it said. */
export async function perform(root: string, command: 'steer' | 'stop', ...args: string[]): Promise<string> {
  const argv = [packageFile('dist', 'autobuild.cjs'), command, '--', ...args];
  const result = await execa(process.execPath, argv, { cwd: root, stdin: 'ignore', reject: false });
  if (!result.failed) return result.stdout;
  const kind = (['invalid', 'missing'] as const).find((fault) => exitCodeOf(fault) === result.exitCode);
  throw new Fault(kind ?? 'environment', result.stderr?.replace(/^error: /, '') || `${command} could not be run.`);
}
