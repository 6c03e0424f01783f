import { execa } from 'execa';
import { type Repository, withoutGitContext } from './repository.ts';

/**
 * Git as the person would run it in their checkout: their hooks run, their commits are signed, and it may ask for a
 * password on their terminal. `all` is what git and the hooks said.
 */
export function gitAsPerson(
  { root }: Repository,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<{ failed: boolean; all: string }> {
  const whole = { ...withoutGitContext(process.env), ...env };
  return execa('git', args, { cwd: root, env: whole, extendEnv: false, stdin: 'ignore', all: true, reject: false });
}
