import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { findCopiedFiles } from '../workspace/copied-files.ts';
import { digest } from '../workspace/folders.ts';
import type { Workspace } from '../workspace/workspace.ts';

const MOST_ENTRIES = 400;
const VARIABLES = ['PATH', 'CI', 'TZ', 'LANG', 'NODE_ENV', 'NODE_OPTIONS', 'PYTHONPATH', 'VIRTUAL_ENV', 'GOFLAGS'];

const copiedPaths = new WeakMap<Workspace, string[]>();

/** A key for what was found about `subject`, which holds all else that is known to change a result. */
export function cacheKey(workspace: Workspace, subject: unknown): string {
  const { settings, repository } = workspace;
  const machine = [manifest.version, process.version, VARIABLES.map((name) => process.env[name])];
  const paths = copiedPaths.get(workspace) ?? findCopiedFiles(repository.root, settings.copy);
  copiedPaths.set(workspace, paths);
  const copied = paths.map((path) => stampsOf(join(repository.root, path)));
  return digest(JSON.stringify([subject, settings, machine, copied]));
}

/** Each file at or under a path, with what changes when it is edited. */
export function stampsOf(path: string): [path: string, size: number, modified: number][] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return [];
  if (!stats.isDirectory()) return [[path, stats.size, stats.ctimeMs]];
  const names = readdirSync(path).filter((name) => name !== '.git' && name !== 'node_modules');
  return names.flatMap((name) => stampsOf(join(path, name)));
}

/** An entry that is absent, or only half written, is a miss. */
export function readCached<T>(workspace: Workspace, key: string): T | undefined {
  try {
    return JSON.parse(readFileSync(join(folderOf(workspace), `${key}.json`), 'utf8'));
  } catch {
    return undefined;
  }
}

export function writeCached(workspace: Workspace, key: string, value: unknown): void {
  const folder = folderOf(workspace);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${key}.json`), JSON.stringify(value));
  prune(folder);
}

export function forgetCached(workspace: Workspace, key: string): void {
  rmSync(join(folderOf(workspace), `${key}.json`), { force: true });
}

function folderOf(workspace: Workspace): string {
  return join(workspace.cacheFolder, 'evidence');
}

function prune(folder: string): void {
  if (readdirSync(folder).length <= MOST_ENTRIES) return;
  const newestFirst = stampsOf(folder).sort((a, b) => b[2] - a[2]);
  for (const [path] of newestFirst.slice(MOST_ENTRIES / 2)) rmSync(path, { force: true });
}
