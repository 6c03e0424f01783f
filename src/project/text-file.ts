import { isUtf8 } from 'node:buffer';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Fault, messageOf } from '../model/fault.ts';
import { isInside } from '../workspace/folders.ts';

export const MEGABYTE = 1_000_000;

/** A file's text exactly as it was saved, byte-order mark included. `shown` is its name in messages. */
export function readTextFile(file: string, shown: string, limit = MEGABYTE): string {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('is not a file');
    if (stats.size > limit) throw new Error(`is too large: the limit is ${limit / MEGABYTE} MB`);
    const bytes = readFileSync(file);
    if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('is not UTF-8 text. Save it as UTF-8.');
    return bytes.toString();
  } catch (error) {
    throw new Fault('invalid', `${shown}: ${messageOf(error)}`);
  }
}

/** The same text whichever editor saved it. */
export function normalised(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

/** A reader sees the old text or the new, never a part. The file keeps its mode, and a link stays a link. */
export function replaceFile(file: string, text: string): void {
  const target = realpathSync(file);
  const draft = `${target}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { flush: true, mode: 0o600 });
    chmodSync(draft, statSync(target).mode);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Writes a file that does not exist yet, and says whether it did. */
export function createFile(root: string, path: string, text: string): boolean {
  const file = join(root, path);
  mkdirSync(dirname(file), { recursive: true });
  if (lstatSync(file, { throwIfNoEntry: false })) return false;
  writeFileSync(file, text, { flag: 'wx' });
  return true;
}

/** Relative to the repository's root, or absolute when it lies outside. */
export function pathFromRoot(root: string, file: string): string {
  return isInside(file, root) ? relative(root, file) : file;
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The names in a folder, sorted. One that is absent or cannot be read has none. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** Where a path leads, when it exists and lies within one of these folders once every link is followed. */
export function confined(path: string, folders: string[]): string | undefined {
  const target = realPath(path);
  return target !== undefined && folders.some((folder) => isInside(target, folder)) ? target : undefined;
}

export function realPath(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}
