import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Fault } from '../model/fault.ts';

let packageRoot: string | undefined;

/** A file of the autobuild package, whether we run from `src/` or from `dist/`. */
export function packageFile(...segments: string[]): string {
  if (!packageRoot) {
    packageRoot = dirname(fileURLToPath(import.meta.url));
    while (!existsSync(join(packageRoot, 'package.json')) && packageRoot !== sep) packageRoot = dirname(packageRoot);
  }
  return join(packageRoot, ...segments);
}

/** A folder of ours under `.guardkit`, which ignores itself. */
export function ownFolder(repository: { root: string }, name: 'runs' | 'worktrees'): string {
  const folder = join(repository.root, '.guardkit', name);
  const ignore = join(folder, '.gitignore');
  mkdirSync(folder, { recursive: true });
  // A full disk leaves it empty.
  if (!lstatSync(ignore, { throwIfNoEntry: false })?.size) writeFileSync(ignore, '*\n');
  return folder;
}

/** Holds the cache folder of every repository. */
export function cacheRoot(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'autobuild');
}

export function cacheFolderOf(repository: { gitDir: string }): string {
  const name = basename(dirname(repository.gitDir)).replace(/[^\w-]+/g, '-');
  const folder = join(cacheRoot(), `${name}-${digest(repository.gitDir)}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return realpathSync(folder);
}

/**
 * Holds every clean checkout and private temp folder. It is not under the cache folder, because some tools pass over
 * any path with a dotted folder in it, and others would find a `node_modules` in the home folder.
 */
export function scratchRoot(): string {
  const user = process.getuid?.();
  const folder = join(realpathSync(tmpdir()), `autobuild-${user}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const found = lstatSync(folder);
  if (found.isDirectory() && found.uid === user) return folder;
  throw new Fault(
    'environment',
    `${folder} belongs to someone else. Remove it, or set TMPDIR to a folder of your own.`,
  );
}

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** A short name for a text, fit for a file. */
export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 20);
}

/** A folder of the repository and each one above it, ending with the root, which is the empty path. */
export function foldersUpFrom(folder: string): string[] {
  const parts = folder.split('/').filter(Boolean);
  return [...parts.map((_, level) => parts.slice(0, parts.length - level).join('/')), ''];
}

/** A path from the configuration, which may be absolute, begin with `~`, or be relative to the repository's root. */
export function configuredPath(root: string, path: string): string {
  return resolve(root, path.replace(/^~(?=\/|$)/, homedir()));
}
