import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Fault } from '../model/fault.ts';
import { findFrontmatter } from './frontmatter.ts';
import { idInFileName, stemOf } from './ids.ts';
import { readTask, type Task } from './task.ts';
import { isFile, MEGABYTE } from './text-file.ts';
import { keyLine } from './yaml-source.ts';

/** Every file under `tasks/`, by id. One index answers any number of questions. */
export interface TaskIndex {
  ids(): string[];
  /** Throws when the file is bad, or when two open files differ. */
  find(id: string): Task | undefined;
  /** Completed when any file with this id says so, by its folder or its status. */
  standing(id: string): 'completed' | 'open' | undefined;
}

interface Candidate {
  path: string;
  /** How the file claims the id, strongest first. */
  claim: (typeof CLAIMS)[number];
  completed: boolean;
}

const CLAIMS = ['id', 'task_id', 'name', 'bare name'] as const;
const [ID_LINE, TASK_ID_LINE, STATUS_LINE] = [keyLine('id'), keyLine('task_id'), keyLine('status')];
const FINISHED_FOLDER = /^tasks\/[._]?(completed?|done|archived?|obsolete|cancell?ed|superseded|review_complete)\//i;

/** Nothing is read until the first question. */
export function indexTasks(root: string): TaskIndex {
  let built: Map<string, Candidate[]> | undefined;
  const byId = (): Map<string, Candidate[]> => (built ??= scan(root));
  return {
    ids: () => [...byId().keys()],
    find: (id) => choose(root, id, byId().get(id) ?? []),
    standing(id) {
      const candidates = byId().get(id);
      return candidates && (candidates.some(({ completed }) => completed) ? 'completed' : 'open');
    },
  };
}

/** The statuses, and the folders under `tasks/`, that mean the work is done. */
export function isCompleted(status = ''): boolean {
  return /^(completed?|done|merged)$/i.test(status);
}

function scan(root: string): Map<string, Candidate[]> {
  const byId = new Map<string, Candidate[]>();
  const buffer = Buffer.allocUnsafe(MEGABYTE);
  for (const path of markdownFiles(root, 'tasks').sort()) {
    const yaml = frontmatterOf(join(root, path), buffer);
    const { ids, claim } = identify(path, yaml);
    const completed = isCompleted(path.split('/')[1]) || isCompleted(STATUS_LINE.exec(yaml ?? '')?.[1]);
    for (const id of ids) {
      if (!byId.has(id)) byId.set(id, []);
      byId.get(id)?.push({ path, claim, completed });
    }
  }
  return byId;
}

function markdownFiles(root: string, folder: string): string[] {
  try {
    return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory()) return markdownFiles(root, path);
      return /\.(md|markdown)$/i.test(path) && (entry.isFile() || isFile(join(root, path))) ? [path] : [];
    });
  } catch {
    // A folder that is absent or cannot be read hides no other task.
    return [];
  }
}

/** A file that cannot be read is still found by its name, and then says why. */
function frontmatterOf(file: string, buffer: Buffer): string | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const bytes = buffer.subarray(0, readSync(descriptor, buffer));
    const closing = bytes.indexOf('\n---', bytes.indexOf('---'));
    const head = bytes.toString('utf8', 0, closing < 0 ? bytes.length : closing + 5);
    const fences = findFrontmatter(head);
    return fences && head.slice(fences.start, fences.end);
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function identify(path: string, yaml: string | undefined): { ids: string[]; claim: Candidate['claim'] } {
  const id = ID_LINE.exec(yaml ?? '')?.[1];
  if (id) return { ids: [id], claim: 'id' };
  const taskId = TASK_ID_LINE.exec(yaml ?? '')?.[1];
  if (taskId) return { ids: [taskId], claim: 'task_id' };
  const named = [idInFileName(path), stemOf(path)].filter((name) => name !== undefined);
  return { ids: [...new Set(named)], claim: yaml === undefined ? 'bare name' : 'name' };
}

function choose(root: string, id: string, candidates: Candidate[]): Task | undefined {
  const [best, ...others] = candidates.toSorted((a, b) => rankOf(a, id) - rankOf(b, id));
  if (!best) return undefined;
  const read = ({ path }: Candidate): Task => readTask(root, join(root, path), id);
  const task = read(best);
  const rivals = FINISHED_FOLDER.test(best.path)
    ? []
    : others.filter((other) => rankOf(other, id) === rankOf(best, id));
  const differing = rivals.filter((rival) => !isDeepStrictEqual(substanceOf(read(rival)), substanceOf(task)));
  if (differing.length > 0) {
    const paths = [best, ...differing].map(({ path }) => path).join(' and ');
    throw new Fault(
      'invalid',
      `${id} is in open files that differ: ${paths}. Remove one, or give the path of the right one.`,
    );
  }
  const copies = others.filter(({ claim }) => claim !== 'bare name' || best.claim === claim).map(({ path }) => path);
  if (copies.length > 0) task.notices.push(`${id}: using ${best.path}, not ${copies.join(' or ')}.`);
  return task;
}

/** Lower is better. A file without frontmatter that only bears a task's name is most often a report about it. */
function rankOf({ path, claim }: Candidate, id: string): number {
  const report = claim === 'bare name' && stemOf(path) !== id;
  return (report ? 100 : 0) + (FINISHED_FOLDER.test(path) ? 10 : 0) + CLAIMS.indexOf(claim);
}

function substanceOf(task: Task): Task {
  return { ...task, file: undefined, status: undefined };
}
