import { constants } from 'node:os';
import { gatherEvidence } from '../evidence/gather.ts';
import { findBase, unshallow } from '../evidence/merge-base.ts';
import type { Blobs } from '../model/blobs.ts';
import type { Evidence, Gate } from '../model/evidence.ts';
import { Fault } from '../model/fault.ts';
import type { Mode, Profile } from '../model/item.ts';
import { profileOf } from '../model/profile.ts';
import type { ProjectSettings } from '../model/settings.ts';
import { abridge } from '../model/text.ts';
import { CONFIG_FILE, parseConfig } from '../project/config.ts';
import { resolveTask } from '../project/find-task.ts';
import { resolveSettings } from '../project/settings.ts';
import { parseTask, type Task } from '../project/task.ts';
import { blobRef } from '../runs/blobs.ts';
import { gateLines } from '../views/gates.ts';
import { paint, plain } from '../views/style.ts';
import { readFilesAt, resolveCommit, treeOf } from '../workspace/commits.ts';
import { packageFolder } from '../workspace/package-folder.ts';
import { openRepository, type Repository } from '../workspace/repository.ts';
import { probeSandbox } from '../workspace/sandbox.ts';
import { snapshotUserCheckout } from '../workspace/snapshot.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { type CommonFlags, printResult, say } from './output.ts';
import { taskTypeOf } from './run/task-item.ts';

export interface VerifyOptions {
  /** Left out, it is HEAD with any uncommitted changes. */
  ref?: string;
  base?: string;
  task?: string;
  type?: string;
  sandbox?: boolean;
  signal: AbortSignal;
  onActivity?(text: string): void;
}

export interface Verification {
  outcome: 'passed' | 'questioned' | 'failed';
  /** Here a gate's `output` is the text itself. */
  gates: Gate[];
  base: string;
  commit: string;
  change: Evidence['change'];
}

const ENDINGS = {
  passed: { exitCode: 0, text: paint('green', 'Passed: no gate failed, and none has a question.') },
  questioned: {
    exitCode: 4,
    text: paint('yellow', 'Questioned: no gate failed, but a person should answer the questions above.'),
  },
  failed: { exitCode: 2, text: paint('red', 'Failed.') },
};
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const SHOWN_OUTPUT = 3000;

export async function run(
  ref: string | undefined,
  flags: CommonFlags & Omit<VerifyOptions, 'ref' | 'signal'>,
): Promise<number> {
  const abort = new AbortController();
  const onSignal = (signal: NodeJS.Signals): void => abort.abort(signal);
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    const onActivity = (text: string): void => say(flags, paint('dim', `${text}…`));
    const result = await verify(await openRepository(process.cwd()), {
      ...flags,
      ref,
      signal: abort.signal,
      onActivity,
    });
    printResult(flags, describe(result, flags), result);
    return ENDINGS[result.outcome].exitCode;
  } catch (error) {
    if (!abort.signal.aborted) throw error;
    printResult(flags, 'Interrupted.', { outcome: 'interrupted', gates: [] });
    return 128 + constants.signals[abort.signal.reason as NodeJS.Signals];
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

/** Runs the gates on any change, with the base's configuration and no model. */
export async function verify(repository: Repository, options: VerifyOptions): Promise<Verification> {
  const head = await findHead(repository, options.ref);
  const base = await findBase(repository, head, options.base);
  const project = await settingsAt(repository, base, options);
  const commit = options.ref ? head : await snapshotUserCheckout(repository, project.copy);
  await requireDifference(repository, base, commit, options.ref);
  const demands = await demandsOf(repository, base, options);
  if (project.sandbox.enabled) await probeSandbox();

  const { signal, onActivity = () => {} } = options;
  const workspace = openWorkspace(repository, project, { runId: 'verify', onNotice: onActivity });
  const blobs = blobsInMemory();
  const evidence = await gatherEvidence(
    { workspace, blobs, signal, onActivity },
    { base, commit, ...demands, strict: true },
  );
  const gates = await Promise.all(
    evidence.gates.map(async (gate) => (gate.output ? { ...gate, output: await blobs.get(gate.output) } : gate)),
  );
  const has = (wanted: Gate['status']): boolean => gates.some(({ status }) => status === wanted);
  return {
    outcome: has('fail') ? 'failed' : has('question') ? 'questioned' : 'passed',
    gates,
    base,
    commit,
    change: evidence.change,
  };
}

async function findHead(repository: Repository, ref: string | undefined): Promise<string> {
  const head = await resolveCommit(repository, ref ?? 'HEAD');
  if (head) return head;
  if (ref) throw new Fault('invalid', `${ref} is not a commit here. Check the name, or run \`git fetch\`.`);
  throw new Fault('invalid', 'This repository has no commit yet. Make one, to compare with.');
}

async function settingsAt(repository: Repository, base: string, { sandbox }: VerifyOptions): Promise<ProjectSettings> {
  const text = (await readFilesAt(repository, base, [CONFIG_FILE])).get(CONFIG_FILE);
  return resolveSettings(
    parseConfig(text, `${CONFIG_FILE} at the base`),
    { sandbox },
    { root: repository.root, folder: packageFolder(repository) },
  ).project;
}

async function requireDifference(repository: Repository, base: string, commit: string, name = 'HEAD'): Promise<void> {
  const [before, after] = await Promise.all([treeOf(repository, base), treeOf(repository, commit)]);
  if (before !== after) return;
  throw new Fault(
    'invalid',
    `There is nothing to verify: ${name} does not differ from its base, ${base.slice(0, 7)}. For its last commit, run \`autobuild verify ${name} --base ${name}~1\`${await unshallow(repository)}.`,
  );
}

/** With no word on what kind of work it is, nothing can be asked of its tests or their coverage. */
async function demandsOf(
  repository: Repository,
  base: string,
  options: VerifyOptions,
): Promise<{ profile: Profile; mode: Mode; itemId?: string }> {
  const task = options.task === undefined ? undefined : await taskAtBase(repository, base, options.task);
  const profile = profileOf(taskTypeOf(task ?? {}, options));
  if (!task && options.type === undefined)
    return { profile: { ...profile, newTests: 'report', coverage: 'report' }, mode: 'standard' };
  return { profile, mode: task?.options.mode ?? 'tdd', itemId: task?.id };
}

/** Where the base has the task, that version counts: a change must not choose its own gates. */
async function taskAtBase(repository: Repository, base: string, argument: string): Promise<Task> {
  const task = await resolveTask(repository.root, process.cwd(), argument);
  if (!task.file || /^(\/|\.\.)/.test(task.file)) return task;
  const text = (await readFilesAt(repository, base, [task.file])).get(task.file);
  return text === undefined ? task : parseTask(text, task.file, task.id);
}

function blobsInMemory(): Blobs {
  const contents = new Map<string, string>();
  return {
    async put(content) {
      contents.set(blobRef(content), content);
      return blobRef(content);
    },
    get: async (ref) => contents.get(ref) ?? '',
  };
}

function describe({ outcome, gates, base, commit }: Verification, flags: CommonFlags): string {
  const outputs = gates.flatMap(({ name, status, findings, output }) => {
    const wanted = output && (flags.verbose || (status === 'fail' && !findings));
    return wanted
      ? ['', paint('bold', `Output of ${name}:`), plain(flags.verbose ? output : abridge(output, SHOWN_OUTPUT)).trim()]
      : [];
  });
  const heading = paint('bold', `${commit.slice(0, 7)} against ${base.slice(0, 7)}`);
  return ['', heading, ...gateLines(gates), ...outputs, '', ENDINGS[outcome].text].join('\n');
}
