import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Fault } from '../model/fault.ts';
import { findFrontmatter } from './frontmatter.ts';
import { idInFileName, stemOf } from './ids.ts';
import { readTask, type Task } from './task.ts';
import { isFile, MEGABYTE } from './text-file.ts';

/** Every file under `tasks/`, by id. One index answers any number of questions. */
export interface TaskIndex {
  ids(): string[];
  /** Throws when the file is bad, or when two open files differ. */
  find(id: string): Task | undefined;
}

interface Candidate {
  path: string;
  /** How the file claims the id, strongest first. */
  claim: (typeof CLAIMS)[number];
}

const CLAIMS = ['id', 'task_id', 'name', 'bare name'] as const;
const FINISHED_FOLDER = /^tasks\/[._]?(completed?|done|archived?|obsolete|cancell?ed|superseded|review_complete)\//i;

export function indexTasks(root: string): TaskIndex {
  const byId = new Map<string, Candidate[]>();
  const buffer = Buffer.allocUnsafe(MEGABYTE);
  for (const path of markdownFiles(root, 'tasks').sort()) {
    const { ids, claim } = identify(path, readHead(join(root, path), buffer));
    for (const id of ids) {
      if (!byId.has(id)) byId.set(id, []);
      byId.get(id)?.push({ path, claim });
    }
  }
  return { ids: () => [...byId.keys()], find: (id) => choose(root, id, byId.get(id) ?? []) };
}

export function isInFinishedFolder(path: string): boolean {
  return FINISHED_FOLDER.test(path);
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

/** Enough of a file to hold its frontmatter. One that cannot be read is still found by name, and then says why. */
function readHead(file: string, buffer: Buffer): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const bytes = buffer.subarray(0, readSync(descriptor, buffer));
    const closing = bytes.indexOf('\n---', 16);
    return bytes.toString('utf8', 0, closing < 0 ? bytes.length : closing + 5);
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Reads the id without parsing the YAML, which would be slow, and would hide a file that has a mistake in it. */
function identify(path: string, head: string): { ids: string[]; claim: Candidate['claim'] } {
  const fences = findFrontmatter(head);
  const yaml = fences ? head.slice(fences.start, fences.end) : '';
  const id = /^["']?id["']?[ \t]*:[ \t]*["']?([^\s"'#]+)/m.exec(yaml)?.[1];
  if (id) return { ids: [id], claim: 'id' };
  const taskId = /^["']?task_id["']?[ \t]*:[ \t]*["']?([^\s"'#]+)/m.exec(yaml)?.[1];
  if (taskId) return { ids: [taskId], claim: 'task_id' };
  const named = [idInFileName(path), stemOf(path)].filter((name) => name !== undefined);
  return { ids: [...new Set(named)], claim: fences ? 'name' : 'bare name' };
}

function choose(root: string, id: string, candidates: Candidate[]): Task | undefined {
  const [best, ...others] = candidates.toSorted((a, b) => rankOf(a, id) - rankOf(b, id));
  if (!best) return undefined;
  const read = ({ path }: Candidate): Task => readTask(root, join(root, path), id);
  const task = read(best);
  const rivals = isInFinishedFolder(best.path) ? [] : others.filter((other) => rankOf(other, id) === rankOf(best, id));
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
  return (report ? 100 : 0) + (isInFinishedFolder(path) ? 10 : 0) + CLAIMS.indexOf(claim);
}

function substanceOf(task: Task): Task {
  return { ...task, file: undefined, status: undefined };
}
