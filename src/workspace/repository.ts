import { execFile } from 'node:child_process';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { Fault } from '../model/fault.ts';
import { packageFile } from './folders.ts';

export interface GitOptions {
  input?: string;
  /** Added to the environment. */
  env?: NodeJS.ProcessEnv;
  /** Settings for this call alone, as `name=value`. */
  config?: string[];
  /** Exit codes besides 0 that are an answer and no failure. */
  allowExit?: number[];
  /** Runs away from any checkout and index, so that no `.gitattributes` can hide a difference or a conflict. */
  neutral?: boolean;
  /** These three default to those of the user's checkout. */
  gitDir?: string;
  workTree?: string;
  index?: string;
  /** With `latin1`, a character is a byte. */
  encoding?: 'utf8' | 'latin1';
  signal?: AbortSignal;
}

export interface Repository {
  root: string;
  /** The folder that all worktrees share. */
  gitDir: string;
  /** The git folder of the user's checkout: `gitDir`, unless that checkout is itself a linked worktree. */
  checkoutGitDir: string;
  /** Where the command was started, relative to `root`. */
  folder: string;
  /** Standard output without its last newline. No hook runs, nothing is signed and nothing prompts. */
  git(args: string[], options?: GitOptions): Promise<string>;
}

export class GitError extends Fault {
  readonly stderr: string;

  constructor(args: string[], stderr: string) {
    super('environment', `git ${args[0]} failed: ${stderr}`);
    this.stderr = stderr;
  }
}

type Failure = Error & { code?: number | string; stdout: Buffer; stderr: Buffer };

const execute = promisify(execFile);
const TIMEOUT_MS = 15 * 60_000;
const MAX_OUTPUT_BYTES = 400 * 1024 * 1024;

const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.quotePath=false',
  'core.safecrlf=false',
  'commit.gpgSign=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
];

/** An index of ours is one whole file that lists every path and takes nothing on trust. */
const OWN_INDEX_SETTINGS = [
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
];

/** What a person sets on purpose. Any other `GIT_` variable may come from a hook that called us. */
const DELIBERATE =
  /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)|(AUTHOR|COMMITTER)_(NAME|EMAIL)|SSH|SSL_|LFS_|ASKPASS|EXEC_PATH|ALLOW_PROTOCOL|CEILING_)/;

export function withoutGitContext(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('GIT_') || DELIBERATE.test(name)));
}

/** Started inside a run's worktree, a command means the checkout that the run belongs to. */
export async function openUsersRepository(cwd: string): Promise<Repository> {
  const found = await openRepository(cwd);
  const outer = /^(.+)\/\.guardkit\/worktrees\/[^/]+$/.exec(found.root)?.[1];
  if (!outer || found.gitDir === found.checkoutGitDir) return found;
  return { ...(await openRepository(outer)), folder: found.folder };
}

export async function openRepository(cwd: string): Promise<Repository> {
  const query = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir', '--git-dir'];
  const answer = await callGit([...query, '--show-prefix'], [], cwd, {}).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    const advice = 'Run autobuild inside a git checkout, or make one with `git init` and a first commit.';
    const known = error.stderr.includes('not a git repository');
    throw new Fault('invalid', known ? `${cwd} is not in a git repository. ${advice}` : `${error.stderr}\n${advice}`);
  });
  const [root = '', gitDir = '', checkoutGitDir = '', prefix = ''] = answer.split('\n');
  return {
    root,
    gitDir,
    checkoutGitDir,
    folder: relative(root, join(root, prefix)),
    git(args, given = {}) {
      const options = given.neutral ? neutralised(given) : given;
      const workTree = options.workTree ?? root;
      return callGit(
        args,
        [`--git-dir=${options.gitDir ?? checkoutGitDir}`, `--work-tree=${workTree}`],
        workTree,
        options,
      );
    },
  };
}

/** The entries of output that was asked for with `-z`. */
export function splitEntries(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

function neutralised(options: GitOptions): GitOptions {
  const folder = packageFile('assets', 'git');
  const config = [`core.attributesFile=${join(folder, 'attributes')}`, ...(options.config ?? [])];
  return { ...options, workTree: folder, index: join(folder, 'no-index'), config };
}

async function callGit(args: string[], place: string[], cwd: string, options: GitOptions): Promise<string> {
  const settings = [...SETTINGS, ...(options.index ? OWN_INDEX_SETTINGS : []), ...(options.config ?? [])];
  const env = {
    ...withoutGitContext(process.env),
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_INDEX_FILE: options.index,
    ...options.env,
  };
  // A task makes dozens of these calls, and execa would double what each one costs us.
  const call = execute('git', [...place, ...settings.flatMap((setting) => ['-c', setting]), ...args], {
    cwd,
    env,
    encoding: 'buffer',
    maxBuffer: MAX_OUTPUT_BYTES,
    timeout: TIMEOUT_MS,
    signal: options.signal,
  });
  // Git may exit before it has read its input, and then its exit code says why.
  call.child.stdin?.on('error', () => {}).end(options.input);
  const { stdout } = await call.catch((failure: Failure) => {
    options.signal?.throwIfAborted();
    if (options.allowExit?.some((code) => code === failure.code)) return failure;
    if (failure.code !== 'ENOENT') throw new GitError(args, failure.stderr.toString().trim() || failure.message);
    throw new Fault('environment', `Could not run git in ${cwd}. Install git 2.38 or newer, and put it on PATH.`);
  });
  const output = stdout.toString(options.encoding);
  return output.endsWith('\n') ? output.slice(0, -1) : output;
}

/** Leaves a repository that is there as it is. */
export async function initRepository(folder: string): Promise<Repository> {
  await callGit(['init', '--quiet'], ['-c', 'init.defaultBranch=main'], folder, {});
  return openRepository(folder);
}
