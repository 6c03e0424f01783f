import { execa } from 'execa';
import type * as z from 'zod';
import { Fault } from '../../model/fault.ts';
import { abridge } from '../../model/text.ts';
import { withoutGitContext } from '../../workspace/repository.ts';

const TIMEOUT_MS = 120_000;
const NOT_LOGGED_IN = 4;
/** The person's own settings must not turn a program's answer into a terminal's. */
const PLAIN = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GH_FORCE_TTY: '',
  CLICOLOR_FORCE: '0',
  NO_COLOR: '1',
};

/** The one way to reach GitHub: the person's own `gh`, with their login. Returns its standard output. */
export async function gh(root: string, args: string[], input = ''): Promise<string> {
  const env = { ...withoutGitContext(process.env), ...PLAIN };
  const result = await execa('gh', args, {
    cwd: root,
    env,
    extendEnv: false,
    input,
    timeout: TIMEOUT_MS,
    reject: false,
  });
  if (!result.failed) return result.stdout;
  if (result.code === 'ENOENT')
    throw new Fault(
      'unavailable',
      'This needs the GitHub CLI. Install it from https://cli.github.com, and run `gh auth login`.',
    );
  if (result.exitCode === NOT_LOGGED_IN) throw new Fault('unavailable', 'gh is not logged in. Run `gh auth login`.');
  const cause = result.timedOut ? 'it did not answer in time.' : abridge(result.stderr.trim(), 2000);
  const kind = /could not resolve to (an issue|a repository)/i.test(cause) ? 'missing' : 'environment';
  throw new Fault(kind, `\`${nameOf(args)}\` failed: ${cause || `it exited with ${result.exitCode}.`}`);
}

/** For a command that was given `--json`. */
export async function ghJson<Answer>(root: string, args: string[], schema: z.ZodType<Answer>): Promise<Answer> {
  const output = await gh(root, args);
  try {
    return schema.parse(JSON.parse(output));
  } catch {
    throw new Fault(
      'environment',
      `\`${nameOf(args)}\` did not answer as expected. Upgrade gh. It said: ${abridge(output, 300)}`,
    );
  }
}

function nameOf(args: string[]): string {
  return ['gh', ...args.slice(0, 2)].join(' ');
}
