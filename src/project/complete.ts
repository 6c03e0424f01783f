import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { basename, dirname, extname, resolve } from 'node:path';
import type { Feature } from './feature.ts';
import { featureWriter } from './feature-status.ts';
import { setFrontmatterKey } from './task-state.ts';

const COMPLETED_FOLDER = 'tasks/completed';

/** Where `completeTask` would put this file. One outside `tasks/` stays where it is, and no file is overwritten. */
export function completedPath(root: string, path: string): string {
  if (!path.startsWith('tasks/') || path.startsWith(`${COMPLETED_FOLDER}/`)) return path;
  const extension = extname(path);
  for (let copy = 1; ; copy++) {
    const target = `${COMPLETED_FOLDER}/${basename(path, extension)}${copy > 1 ? `-copy-${copy}` : ''}${extension}`;
    if (!existsSync(resolve(root, target))) return target;
  }
}

/** Sets the status of a task's file, moves it to `tasks/completed/`, and returns its new path. Safe to repeat. */
export function completeTask(root: string, path: string): string {
  const target = completedPath(root, path);
  const [from, to] = [resolve(root, path), resolve(root, target)];
  if (!existsSync(from)) return path;
  setFrontmatterKey(from, 'status', 'completed');
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
  return target;
}

/** Marks a feature archived where it lies, as GuardKit does. `completed` has each completed task's new path, by id. */
export function archiveFeature(
  root: string,
  feature: Pick<Feature, 'file'>,
  completed: Record<string, string | undefined>,
): void {
  const entries = Object.entries(completed).map(([id, path]) => [id, { status: 'completed', file_path: path }]);
  const write = featureWriter(root, feature.file);
  write({
    feature: { status: 'completed' },
    execution: { archived_at: new Date().toISOString(), archived_to: `${COMPLETED_FOLDER}/` },
    tasks: Object.fromEntries(entries),
  });
}
