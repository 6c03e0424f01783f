import {
  chmodSync,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';

// These work outside the sandbox on folders that an agent has written to, where any name may be a link or a pipe.

export function inspect(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Empty unless it is a plain file. */
export function readPlainFile(path: string): string {
  return inspect(path)?.isFile() ? readFileSync(path, 'utf8') : '';
}

export function namesIn(folder: string): string[] {
  return inspect(folder)?.isDirectory() ? readdirSync(folder) : [];
}

/** Makes `folder` below `root` a real folder, replacing any link or file that is in the way. */
export function makeFolderInside(root: string, folder: string): string {
  let path = root;
  for (const part of folder.split('/')) {
    path = join(path, part);
    if (inspect(path)?.isDirectory()) continue;
    rmSync(path, { force: true });
    mkdirSync(path);
  }
  return path;
}

/** Makes room for something new at `path` below `root`, and returns where. */
export function clearInside(root: string, path: string): string {
  makeFolderInside(root, dirname(path));
  rmSync(join(root, path), { recursive: true, force: true });
  return join(root, path);
}

/** Git trusts an index only for files older than the index itself, so a copy must not look newer. */
export function copyIndex(from: string, to: string): void {
  const { atime, mtimeMs } = statSync(from);
  copyFileSync(from, `${to}.new`);
  utimesSync(`${to}.new`, atime, Math.floor(mtimeMs / 1000));
  renameSync(`${to}.new`, to);
}

/** A reader, or a process that is killed, finds the old content or the new. */
export function writeJson(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.new`, JSON.stringify(value), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

export function readJson<T>(file: string): T | undefined {
  const text = readPlainFile(file);
  return text ? JSON.parse(text) : undefined;
}

/** Also removes folders that were made read-only, as Go does with its modules. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => {
    openUp(folder);
    return remove();
  });
}

/** Gives us back the right to read every file of ours below a path, and to change every folder. No link is followed. */
export function openUp(path: string): void {
  const found = inspect(path);
  if (!found || found.isSymbolicLink() || found.uid !== process.getuid?.()) return;
  const needed = found.isDirectory() ? 0o700 : 0o400;
  if ((found.mode & needed) !== needed) chmodSync(path, found.mode | needed);
  for (const name of namesIn(path)) openUp(join(path, name));
}
