import { join } from 'node:path';
import { matcher } from '../../evidence/gates/paths.ts';
import { couldNotStart, succeeded } from '../../evidence/measurement.ts';
import type { Culprit, LoopPlan } from '../../model/loop.ts';
import type { LoopSteps } from '../../model/loop-steps.ts';
import { commitTree, isAncestor, listEntries, resolveCommit } from '../../workspace/commits.ts';
import type { Repository } from '../../workspace/repository.ts';
import { type Implementations, reportActivity, type StepContext } from '../context.ts';
import { timeoutAfter, withBench } from './signal.ts';

/** By git's convention, a script's way to say that a commit cannot be tested. */
const SKIP_CODE = 125;
const MAX_UNTESTED = 20;

type Input = Parameters<LoopSteps['bisect']>[0];
type Verdict = 'good' | 'bad' | 'skip';

/** Git's own bisection, through `rev-list`, which leaves no state in the person's repository. */
export const bisect: Implementations<LoopSteps>['bisect'] = async (input, context) => {
  const verdictOn = (commit: string): Promise<Verdict> => context.once(commit, () => test(input, context, commit));
  for (const good of await goodCandidates(context.workspace.repository, input.plan, input.bad)) {
    if ((await verdictOn(good)) === 'good') return search(context.workspace.repository, good, input.bad, verdictOn);
    context.emit({
      type: 'notice',
      level: 'warning',
      text: `The signal does not pass on ${good.slice(0, 10)}, so nothing is bisected from there.`,
    });
  }
  return null;
};

async function search(
  repository: Repository,
  good: string,
  firstBad: string,
  verdictOn: (commit: string) => Promise<Verdict>,
): Promise<Culprit> {
  const goods = [good];
  const skipped = new Set<string>();
  for (let bad = firstBad; ; ) {
    // The commit that halves the rest best comes first.
    const listed = await repository.git(['rev-list', '--bisect-all', bad, '--not', ...goods]);
    const suspects = (listed.match(/^[0-9a-f]+/gm) ?? []).filter((commit) => commit !== bad);
    const next = suspects.find((commit) => !skipped.has(commit));
    if (!next || skipped.size >= MAX_UNTESTED) {
      const subject = await repository.git(['log', '-1', '--no-show-signature', '--format=%s', bad]);
      return { commit: bad, subject, untested: suspects.length };
    }
    const verdict = await verdictOn(next);
    if (verdict === 'good') goods.push(next);
    else if (verdict === 'bad') bad = next;
    else skipped.add(next);
  }
}

async function test(input: Input, context: StepContext, commit: string): Promise<Verdict> {
  reportActivity(context, `trying ${commit.slice(0, 10)}`);
  return withBench(context, await withTodaysSignal(input, context, commit), async (bench) => {
    const run = await bench.run(input.signal.command, timeoutAfter(input.seconds));
    if (succeeded(run)) return 'good';
    return !bench.built || couldNotStart(run) || run.exitCode === SKIP_CODE ? 'skip' : 'bad';
  });
}

/** The script that reproduces a failure is usually younger than the failure. A manifest belongs to its own commit. */
async function withTodaysSignal(
  { plan, bad }: Input,
  { workspace, folder }: StepContext,
  commit: string,
): Promise<string> {
  const { repository } = workspace;
  const isOwn = matcher(plan.protect.filter((path) => !path.endsWith('package.json')));
  const own = (await listEntries(repository, bad)).filter(({ path }) => isOwn(path));
  if (own.length === 0) return commit;
  const index = join(folder, 'bisect.index');
  await repository.git(['read-tree', commit], { index });
  const input = own.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join('');
  await repository.git(['update-index', '-z', '--index-info'], { index, input });
  const tree = await repository.git(['write-tree'], { index });
  return commitTree(repository, { tree, parents: [commit], message: 'Add the signal, for bisection' });
}

/** What `--good` or the planner names, then any earlier commit or tag that the problem mentions. */
async function goodCandidates(repository: Repository, { good, problem }: LoopPlan, bad: string): Promise<string[]> {
  const tags = new Set((await repository.git(['tag', '--merged', bad])).split('\n'));
  const words = (problem.match(/[\w./~^-]*[\w^]/g) ?? []).filter(
    (word) => tags.has(word) || /^(?:[0-9a-f]{7,64}|HEAD[~^]\d*)$/.test(word),
  );
  const commits = new Set<string>();
  for (const name of [...(good ? [good] : []), ...words]) {
    const commit = await resolveCommit(repository, name);
    if (commit && commit !== bad && (await isAncestor(repository, commit, bad))) commits.add(commit);
  }
  return [...commits];
}
