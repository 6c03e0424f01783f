import { resolve } from 'node:path';
import { describeCycle, orderByDependency } from '../model/dependencies.ts';
import { Fault } from '../model/fault.ts';
import { count } from '../model/text.ts';
import { isInside } from '../workspace/folders.ts';
import { type FeatureEntry, type FeatureFile, readFeatureFile } from './feature-file.ts';
import { defined } from './fields.ts';
import { didYouMean } from './nearest.ts';
import { modeOfWork, optionsOf, readTask, type Task, type TaskOptions, taskFromText } from './task.ts';
import { indexTasks, isCompleted, type TaskIndex } from './task-index.ts';
import { isFile } from './text-file.ts';
import { groupByWave, impliedDependencies, type Placed, wavesOf } from './waves.ts';

export interface FeatureTask extends Task {
  /** All that it waits for, listed or implied by its wave. Only tasks of this feature, finished ones included. */
  dependencies: string[];
  /** From 1. */
  wave: number;
  /** Its entry or its own file says that it is completed. */
  done: boolean;
  complexity?: number;
  estimatedMinutes?: number;
}

export interface SmokeGate {
  afterWaves: number[];
  command: string;
  expectedExit: number;
  timeoutSeconds?: number;
}

export interface Feature {
  id: string;
  name: string;
  description: string;
  /** Relative to the repository's root, or absolute when it lies outside. */
  file: string;
  status?: string;
  /** In the file's order. Each task's `options` already has the feature's beneath its own. */
  tasks: FeatureTask[];
  waves: string[][];
  smokeGates: SmokeGate[];
  options: TaskOptions;
  recommendedParallel?: number;
  /** The feature's own, and its open tasks'. */
  notices: string[];
}

interface Loading {
  root: string;
  file: FeatureFile;
  index: TaskIndex;
  ids: Set<string>;
  problems: string[];
}

type Unplaced = Omit<FeatureTask, 'wave'> & Placed;

const SET_ASIDE = /^(deferred|cancell?ed|obsolete|superseded)/i;
const MOST_SUGGESTIONS = 20;

/** A feature with every entry resolved to its task, or one Fault that lists all its problems. */
export function loadFeature(root: string, cwd: string, argument: string): Feature {
  const file = readFeatureFile(root, cwd, argument);
  const { fields } = file;
  const loading: Loading = {
    root,
    file,
    index: indexTasks(root),
    ids: new Set(fields.tasks.map(({ id }) => id)),
    problems: [],
  };

  const declared = declaredWaves(loading);
  const unplaced = fields.tasks.map((entry, at) => ({
    ...resolveEntry(loading, entry, at),
    wave: declared.get(entry.id),
  }));
  checkGraph(loading, unplaced);
  const numbers = wavesOf(unplaced);
  const waves = groupByWave(unplaced, numbers).map((wave) => wave.map(({ id }) => id));
  const smokeGates = smokeGatesOf(loading, waves.length);
  refuseProblems(loading);

  const implied = impliedDependencies(unplaced);
  const tasks = unplaced.map((task) => ({
    ...task,
    wave: numbers.get(task.id) ?? 1,
    dependencies: implied.get(task.id) ?? task.dependencies,
  }));
  return defined({
    id: file.id,
    name: fields.name ?? file.id,
    description: fields.description ?? '',
    file: file.path,
    status: fields.status,
    tasks,
    waves,
    smokeGates,
    options: optionsOf(fields.autobuild),
    recommendedParallel: fields.orchestration.recommended_parallel,
    notices: tasks.flatMap(({ done, notices }) => (done ? [] : notices)),
  });
}

function declaredWaves({ file, ids, problems }: Loading): Map<string, number | undefined> {
  const groups = file.fields.orchestration.parallel_groups;
  if (!groups?.length) return new Map(file.fields.tasks.map(({ id, wave }) => [id, wave]));
  const waves = new Map<string, number>();
  for (const [at, group] of groups.entries()) {
    for (const id of group) {
      if (ids.has(id)) waves.set(id, waves.get(id) ?? at + 1);
      else
        problems.push(
          `${file.where(['orchestration', 'parallel_groups', at])}: wave ${at + 1} names ${id}, which is not under "tasks"`,
        );
    }
  }
  return waves;
}

function resolveEntry(loading: Loading, entry: FeatureEntry, at: number): Omit<FeatureTask, 'wave'> {
  const task = taskOf(loading, entry, at);
  const done = isCompleted(entry.status) || isCompleted(task.status);
  const setAside = SET_ASIDE.test(entry.status ?? '');
  const taskType = task.taskType ?? entry.task_type?.toLowerCase();
  const work = modeOfWork(entry.implementation_mode, taskType);
  return defined({
    ...task,
    id: entry.id,
    taskType,
    status: entry.status ?? task.status,
    done,
    manual: task.manual || work.manual || setAside,
    direct: task.direct || work.direct,
    dependencies: dependenciesOf(loading, entry, task, done, at),
    options: { ...optionsOf(loading.file.fields.autobuild), ...task.options },
    complexity: entry.complexity,
    estimatedMinutes: entry.estimated_minutes,
    notices: setAside ? [...task.notices, `${entry.id} is ${entry.status}, so it is left for you.`] : task.notices,
  });
}

/** An entry that will not run needs no file. For any other, a stand-in lets the remaining checks go on. */
function taskOf(loading: Loading, entry: FeatureEntry, at: number): Task {
  let problem: string;
  try {
    const task = findTask(loading, entry);
    if (task) return task;
    const places = entry.file_path ? `at ${entry.file_path} or under tasks/` : 'under tasks/';
    problem = `${loading.file.where(['tasks', at])}: the task file of ${entry.id} is missing: not found ${places}`;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    problem = error.message;
  }
  if (!isCompleted(entry.status) && !SET_ASIDE.test(entry.status ?? '')) loading.problems.push(problem);
  return taskFromText({ id: entry.id, title: entry.name ?? entry.id, body: '' });
}

/** `file_path` first. It is often stale, because tasks move between status folders. */
function findTask({ root, index }: Loading, { id, file_path: path = '' }: FeatureEntry): Task | undefined {
  const file = resolve(root, path.replaceAll('\\', '/'));
  const named = isInside(file, root) && /\.md$/i.test(file) && isFile(file) ? readTask(root, file, id) : undefined;
  return named?.id === id ? named : (index.find(id) ?? named);
}

/** The entry's list, and whatever of this feature the task's own file adds. Finished work outside it is dropped. */
function dependenciesOf(loading: Loading, entry: FeatureEntry, task: Task, done: boolean, at: number): string[] {
  const { ids, problems, index, file } = loading;
  const listed = entry.dependencies ?? entry.depends_on ?? task.dependencies;
  for (const id of listed.filter((other) => !done && !ids.has(other))) {
    const outside = index.standing(id);
    if (outside === 'completed') continue;
    const advice = problems.length < MOST_SUGGESTIONS ? didYouMean(id, ids) : '';
    const cause = outside ? 'which is not in this feature and is not completed.' : `which is unknown.${advice}`;
    problems.push(`${file.where(['tasks', at, 'dependencies'])}: ${entry.id} depends on ${id}, ${cause}`);
  }
  return [...new Set([...listed, ...task.dependencies])].filter((id) => ids.has(id));
}

function checkGraph({ file, problems }: Loading, tasks: Unplaced[]): void {
  const dependencies = new Map<string, string[]>();
  for (const [at, task] of tasks.entries()) {
    if (dependencies.has(task.id)) problems.push(`${file.where(['tasks', at])}: duplicate id ${task.id}`);
    else dependencies.set(task.id, task.dependencies);
  }
  for (const cycle of orderByDependency(dependencies).cycles) {
    problems.push(`${file.where(['tasks', tasks.findIndex(({ id }) => id === cycle[0])])}: ${describeCycle(cycle)}`);
  }
}

function smokeGatesOf({ file, problems }: Loading, waves: number): SmokeGate[] {
  return file.fields.smoke_gates.map((gate, at) => {
    const afterWaves =
      gate.after_wave === 'all' ? Array.from({ length: waves }, (_, wave) => wave + 1) : gate.after_wave;
    for (const wave of afterWaves.filter((number) => number > waves)) {
      problems.push(
        `${file.where(['smoke_gates', at])}: a smoke gate follows wave ${wave}, and the last wave is ${waves}`,
      );
    }
    return defined({
      afterWaves,
      command: gate.command,
      expectedExit: gate.expected_exit,
      timeoutSeconds: gate.timeout,
    });
  });
}

function refuseProblems({ file, problems }: Loading): void {
  if (problems.length === 0) return;
  throw new Fault('invalid', [`${file.id} has ${count(problems.length, 'problem')}:`, ...problems].join('\n  '));
}
