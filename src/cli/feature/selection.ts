import { Fault } from '../../model/fault.ts';
import { progressOf } from '../../model/graph-progress.ts';
import { ITEM_TRAILER } from '../../model/item.ts';
import type { RunState } from '../../model/state.ts';
import type { Feature, FeatureTask } from '../../project/feature.ts';
import { didYouMean } from '../../project/nearest.ts';
import { isCompleted } from '../../project/task-index.ts';
import { resolveCommit } from '../../workspace/commits.ts';
import type { Repository } from '../../workspace/repository.ts';

const DEFAULT_PARALLEL = 4;

/** `landed` is this run's doing, and `completed` anyone else's. */
export type Standing = 'landed' | 'completed' | 'manual' | 'open';
export type Standings = Map<string, Standing>;

interface Choices {
  fresh?: boolean;
  base?: string;
  task?: string;
}

/** Where each task stands as this invocation begins. It refuses a `--task` that cannot run. */
export async function standingsOf(
  repository: Repository,
  feature: Feature,
  flags: Choices,
  resumed: RunState | undefined,
): Promise<Standings> {
  const landed = new Set(resumed && landedIn(resumed));
  const isDone = resumed ? doneOnResume(resumed) : await doneAtStart(repository, feature, flags);
  const standingOf = (task: FeatureTask): Standing =>
    landed.has(task.id) ? 'landed' : isDone(task) ? 'completed' : task.manual ? 'manual' : 'open';
  const standings = new Map(feature.tasks.map((task) => [task.id, standingOf(task)]));
  if (flags.task !== undefined) checkChosen(feature, standings, flags.task);
  return standings;
}

export function isFinished(standing: Standing | undefined): boolean {
  return standing === 'landed' || standing === 'completed';
}

export function parallelOf(feature: Feature, flags: { maxParallel?: number }): number {
  return flags.maxParallel ?? feature.recommendedParallel ?? DEFAULT_PARALLEL;
}

function landedIn(state: RunState): string[] {
  return progressOf(state).landed.map(({ item }) => item);
}

/** After `complete` and `--fresh`, a task's own file says completed while it is built again, so its entry decides. */
function doneOnResume({ items }: RunState): (task: FeatureTask) => boolean {
  return ({ id, done, manual, status }) =>
    done && (manual || isCompleted(status) || !items.has(id) || items.get(id)?.landed === true);
}

/** A new run begins its branch anew, so a task whose work is only on the old one is not done. */
async function doneAtStart(
  repository: Repository,
  feature: Feature,
  flags: Choices,
): Promise<(task: FeatureTask) => boolean> {
  if (!feature.tasks.some(({ done }) => done)) return () => false;
  const unmerged = await unmergedItems(repository, feature, flags);
  const isDone = ({ id, done }: FeatureTask): boolean => done && !unmerged.has(id);
  const finished = feature.tasks.every((task) => isDone(task) || task.manual);
  return flags.fresh && finished ? ({ done, manual, file }) => done && (manual || !file) : isDone;
}

async function unmergedItems(repository: Repository, feature: Feature, flags: Choices): Promise<Set<string>> {
  const [tip, base] = await Promise.all([
    resolveCommit(repository, `refs/heads/autobuild/${feature.id}`),
    resolveCommit(repository, flags.base ?? feature.options.baseBranch ?? 'HEAD'),
  ]);
  if (!tip || !base) return new Set();
  const format = `--format=%(trailers:key=${ITEM_TRAILER},valueonly)`;
  return new Set((await repository.git(['rev-list', '--no-commit-header', format, tip, `^${base}`, '--'])).split('\n'));
}

function checkChosen(feature: Feature, standings: Standings, id: string): void {
  const task = feature.tasks.find((candidate) => candidate.id === id);
  if (!task) throw new Fault('missing', `${feature.id} has no task ${id}.${didYouMean(id, standings.keys())}`);
  if (isFinished(standings.get(id))) return;
  if (standings.get(id) === 'manual') throw new Fault('invalid', `${id} is for a person to do.`);
  const lacking = task.dependencies.filter((other) => !isFinished(standings.get(other)));
  if (lacking.length === 0) return;
  const which = lacking.length === 1 ? 'which has not landed. Run it' : 'which have not landed. Run them';
  throw new Fault('invalid', `${id} depends on ${lacking.join(', ')}, ${which} first, or leave out --task.`);
}
