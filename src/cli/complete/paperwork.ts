import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { succeeded } from '../../model/decision.ts';
import { Fault } from '../../model/fault.ts';
import type { RunState } from '../../model/state.ts';
import { archiveFeature, completedPath, completeTask } from '../../project/complete.ts';
import { type FeatureFile, readFeatureFile } from '../../project/feature-file.ts';
import { indexTasks, isCompleted, type TaskIndex } from '../../project/task-index.ts';

/** What completing a run does to the user's task and feature files. */
export interface Paperwork {
  tasks: { id: string; from: string; to: string }[];
  /** The feature's file. */
  feature?: string;
  /** The feature's tasks that neither the run nor a person has finished. */
  open: string[];
}

export function paperworkOf(root: string, state: RunState): Paperwork {
  const feature = featureOf(root, state);
  const entries = feature?.fields.tasks ?? [];
  const byHand = new Set(entries.filter(({ status }) => isCompleted(status)).map(({ id }) => id));
  const isFinished = (id: string): boolean =>
    state.kind === 'task' || byHand.has(id) || succeeded(state.items.get(id)?.outcome ?? 'pending');
  let index: TaskIndex | undefined;
  const whereNow = (id: string, file: string): string | undefined => {
    if (existsSync(resolve(root, file))) return file;
    // Task files move between status folders.
    index ??= indexTasks(root);
    return index.find(id)?.file;
  };
  const tasks = [...state.items.values()].flatMap(({ item: { id, file } }) => {
    const from = file && isFinished(id) && whereNow(id, file);
    return from ? [{ id, from, to: completedPath(root, from) }] : [];
  });
  return { tasks, feature: feature?.path, open: entries.flatMap(({ id }) => (isFinished(id) ? [] : id)) };
}

/** Returns it as it was done: two files of one name cannot both keep it. */
export function doPaperwork(root: string, paperwork: Paperwork): Paperwork {
  const tasks = paperwork.tasks.map((task) => ({ ...task, to: completeTask(root, task.from) }));
  const { feature: file } = paperwork;
  if (file) archiveFeature(root, { file }, Object.fromEntries(tasks.map(({ id, to }) => [id, to])));
  return { ...paperwork, tasks };
}

function featureOf(root: string, { kind, id, command }: RunState): FeatureFile | undefined {
  if (kind !== 'feature') return undefined;
  try {
    return readFeatureFile(root, root, command[1] ?? id);
  } catch (error) {
    // A feature whose file has been deleted has nothing to archive.
    if (error instanceof Fault && error.kind === 'missing') return undefined;
    throw error;
  }
}
