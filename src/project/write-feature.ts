import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { describeCycle, orderByDependency } from '../model/dependencies.ts';
import { Fault } from '../model/fault.ts';
import { oneLine } from '../model/text.ts';
import { FEATURES_FOLDER, MOST_TASKS } from './feature-file.ts';
import { shortId } from './ids.ts';
import { parseTask } from './task.ts';
import { indexTasks } from './task-index.ts';
import { createFile } from './text-file.ts';
import { groupByWave, wavesOf } from './waves.ts';

export interface PlannedTask {
  /** Any name by which the plan's `dependencies` refer to it. The files get ids of their own. */
  id: string;
  title: string;
  /** Markdown, without the criteria. */
  description: string;
  taskType: string;
  criteria: string[];
  dependencies: string[];
  tags?: string[];
  /** From 1 to 10. */
  complexity?: number;
}

export interface FeaturePlan {
  name: string;
  description: string;
  tasks: PlannedTask[];
}

const MOST_PARALLEL = 4;
/** GuardKit reads YAML 1.1, in which a bare `no` or `1:30` is not text. */
const YAML_STYLE = { lineWidth: 0, version: '1.1', aliasDuplicateObjects: false } as const;

/** All that is wrong with a plan, in words that can go back to the planner. */
export function planProblems({ tasks }: FeaturePlan): string[] {
  if (tasks.length === 0 || tasks.length > MOST_TASKS) return [`a plan has from 1 to ${MOST_TASKS} tasks`];
  const dependencies = new Map(tasks.map((task) => [task.id, task.dependencies]));
  const problems = tasks.flatMap((task) => [
    ...(dependencies.get(task.id) === task.dependencies ? [] : [`duplicate id ${task.id}`]),
    ...task.dependencies
      .filter((id) => !dependencies.has(id))
      .map((id) => `${task.id} depends on ${id}, which is unknown`),
    ...criteriaProblems(task),
  ]);
  return [...problems, ...orderByDependency(dependencies).cycles.map(describeCycle)];
}

/** Writes a feature file and its task files under an id that is not yet in use: all of them, or none. */
export function writeFeature(root: string, plan: FeaturePlan): { id: string; file: string; taskFiles: string[] } {
  const problems = planProblems(plan);
  if (problems.length > 0) throw new Fault('invalid', ['The plan cannot be written:', ...problems].join('\n  '));

  const id = freeId(root, plan);
  const ids = new Map(plan.tasks.map((task, at) => [task.id, `${taskPrefix(id)}${String(at + 1).padStart(3, '0')}`]));
  const tasks = plan.tasks.map((task) => ({
    ...task,
    id: ids.get(task.id) ?? task.id,
    title: oneLine(task.title),
    dependencies: [...new Set(task.dependencies)].flatMap((other) => ids.get(other) ?? []),
  }));
  const waves = wavesOf(tasks);
  const pathOf = (task: PlannedTask): string => `tasks/backlog/${slug(plan.name)}/${task.id}-${slug(task.title)}.md`;
  const file = featurePath(id);
  createAll(root, [
    ...tasks.map((task): [string, string] => [
      pathOf(task),
      taskText(task, { feature_id: id, wave: waves.get(task.id) }),
    ]),
    [file, featureText(id, { ...plan, tasks }, groupByWave(tasks, waves), pathOf)],
  ]);
  return { id, file, taskFiles: tasks.map(pathOf) };
}

function criteriaProblems(task: PlannedTask): string[] {
  if (!task.title.trim()) return [`${task.id} has no title`];
  if (task.criteria.length === 0 || task.criteria.some((text) => !text.trim()))
    return [`${task.id} needs criteria, none of them empty`];
  const readBack = parseTask(taskText({ ...task, id: 'TASK-1' }, {}), task.id).criteria;
  if (readBack.length === task.criteria.length && readBack[0]?.id === 'AC-001') return [];
  return [`the description of ${task.id} must have no criteria section of its own, and must close its code fences`];
}

function freeId(root: string, plan: FeaturePlan): string {
  const taken = indexTasks(root).ids();
  for (let attempt = 0; ; attempt++) {
    const id = shortId(`${attempt} ${plan.name} ${plan.description}`, 'FEAT', 4);
    if (!existsSync(join(root, featurePath(id))) && !taken.some((other) => other.startsWith(taskPrefix(id)))) return id;
  }
}

function featurePath(id: string): string {
  return `${FEATURES_FOLDER}/${id}.yaml`;
}

function taskPrefix(featureId: string): string {
  return `${featureId.replace('FEAT', 'TASK')}-`;
}

export function slug(text: string): string {
  const words = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g);
  return words?.slice(0, 6).join('-').slice(0, 60) ?? 'work';
}

function taskText(task: PlannedTask, place: object): string {
  const { id, title, taskType, complexity, dependencies, tags = [] } = task;
  const fields = { id, title, status: 'backlog', task_type: taskType, ...place, complexity, dependencies, tags };
  const criteria = task.criteria.map((text, at) => {
    const words = oneLine(text, Number.POSITIVE_INFINITY).replace(/^AC-?\d+[:.]?\s+/, '');
    return `- [ ] AC-${String(at + 1).padStart(3, '0')}: ${words}\n`;
  });
  return `---\n${stringify(fields, YAML_STYLE)}---\n\n# ${title}\n\n${task.description.trim()}\n\n## Acceptance Criteria\n\n${criteria.join('')}`;
}

function featureText(
  id: string,
  plan: FeaturePlan,
  waves: PlannedTask[][],
  pathOf: (task: PlannedTask) => string,
): string {
  const tasks = plan.tasks.map((task) => ({
    id: task.id,
    name: task.title,
    file_path: pathOf(task),
    complexity: task.complexity,
    dependencies: task.dependencies,
    status: 'pending',
    implementation_mode: 'task-work',
  }));
  const orchestration = {
    parallel_groups: waves.map((wave) => wave.map((task) => task.id)),
    // Not the widest wave: a task need not wait for the whole wave before it.
    recommended_parallel: Math.min(MOST_PARALLEL, tasks.length),
  };
  const { name, description } = plan;
  const created = new Date().toISOString();
  return stringify(
    { id, name, description, created, status: 'planned', estimated_tasks: tasks.length, tasks, orchestration },
    YAML_STYLE,
  );
}

function createAll(root: string, files: [path: string, text: string][]): void {
  const created: string[] = [];
  try {
    for (const [path, text] of files) {
      if (!createFile(root, path, text))
        throw new Fault('invalid', `${path} already exists, so the plan was not written.`);
      created.push(path);
    }
  } catch (error) {
    for (const path of created) rmSync(join(root, path), { force: true });
    throw error;
  }
}
