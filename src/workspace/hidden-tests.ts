import { existsSync, statSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { globSync } from 'tinyglobby';
import { Fault } from '../model/fault.ts';
import { listFiles } from './commits.ts';
import type { WorkspaceContext } from './context.ts';
import { copyFiles } from './copied-files.ts';
import { configuredPath, isInside } from './folders.ts';

type Context = Pick<WorkspaceContext, 'repository' | 'settings'>;

/** The path of `hidden_tests` in the repository, when the commit has files there. */
export async function trackedHiddenTests(
  { repository, settings }: Context,
  commit: string,
): Promise<string | undefined> {
  const source = settings.hiddenTests && configuredPath(repository.root, settings.hiddenTests);
  if (!source || !isInside(source, repository.root)) return undefined;
  const path = relative(repository.root, source);
  return (await listFiles(repository, commit)).some((file) => isInside(file, path)) ? path : undefined;
}

/** Where `hidden_tests` is on this machine, when it is set. */
export function findHiddenTests({ repository, settings }: Context): string | undefined {
  const source = settings.hiddenTests && configuredPath(repository.root, settings.hiddenTests);
  if (!source || existsSync(source)) return source;
  throw new Fault('invalid', `hidden_tests names ${source}, which does not exist. Correct it in autobuild.yaml.`);
}

/** Lays the content of `hidden_tests` over the root of a checkout. */
export function layHiddenTests(context: Context, root: string): void {
  const source = findHiddenTests(context);
  if (!source) return;
  if (statSync(source).isFile()) copyFiles(dirname(source), [basename(source)], root);
  else
    copyFiles(source, globSync('**', { cwd: source, dot: true, ignore: ['**/.git/**', '**/node_modules/**'] }), root);
}
