import { existsSync, mkdirSync, renameSync, utimesSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isManifest } from './commands.ts';
import { listFiles } from './commits.ts';
import type { WorkspaceContext } from './context.ts';
import { clearInside, inspect, namesIn, readJson, readPlainFile, removeFolder, writeJson } from './files.ts';
import { digest } from './folders.ts';
import { tryLock, withLock } from './lock.ts';
import type { InstallRequest } from './open-checkout.ts';
import { type ProcessResult, runProcess } from './process.ts';
import { splitEntries } from './repository.ts';
import { dependenciesOf, parseManifest } from './toolchains/node.ts';

export interface Install {
  /** Changes with the command, the machine, and every file that decides what gets installed. */
  key: string;
  /** Whether a copy of its `node_modules` is as good as running it. */
  reusable: boolean;
}

const MAX_STORED = 4;
const INSTALL_INPUT =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|\.(npm|yarn)rc(\.yml)?|go\.sum|[^/]+\.(lockb?|patch|prisma))$/;
/** pnpm's folders hold absolute paths, and it is quick from its own store. */
const PLAIN_INSTALL = /^(\(cd \S+ && )?(npm (ci|install|i)|yarn( install)?)( --[\w=-]+)*\)?$/;
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepublish', 'preprepare', 'prepare', 'postprepare'];
const COPY = process.platform === 'darwin' ? ['/bin/cp', '-cRp'] : ['cp', '-a', '--reflink=auto'];

/** Reads the files as they are in `root`, which in a worktree may be ahead of `commit`. */
export async function describeInstall(
  context: WorkspaceContext,
  root: string,
  commit: string,
  command: string,
): Promise<Install> {
  const files = [...(await listFiles(context.repository, commit)), ...context.copied];
  const inputs = files
    .filter((path) => isManifest(path) || INSTALL_INPUT.test(path))
    .map((path) => ({ path, text: readPlainFile(join(root, path)) }));
  const machine = [
    process.version,
    process.platform,
    process.arch,
    process.env.NODE_ENV,
    context.settings.sandbox.enabled,
  ];
  const manifests = inputs.filter(({ path }) => basename(path) === 'package.json');
  return {
    key: digest(JSON.stringify([command, context.settings.folder, machine, inputs])),
    reusable:
      PLAIN_INSTALL.test(command) &&
      !files.includes('binding.gyp') &&
      !manifests.some(({ text }) => readsTheSource(text)),
  };
}

/** Copies a stored install into `root`. False when there is none. */
export async function restoreInstall(
  context: WorkspaceContext,
  install: Install,
  root: string,
  signal?: AbortSignal,
): Promise<boolean> {
  const stored = storeOf(context, install);
  const folders = readJson<string[]>(join(stored, 'folders.json'));
  if (!folders) return false;
  utimesSync(stored, new Date(), new Date());
  return copyFolders(join(stored, 'files'), folders, root, signal);
}

/** Installs in a clean checkout in which nothing has run, and stores the result. One install at a time for each key. */
export async function installOnce(
  context: WorkspaceContext,
  install: Install,
  checkout: { root: string; index: string },
  request: InstallRequest,
): Promise<ProcessResult | undefined> {
  const stored = storeOf(context, install);
  const strays = async (): Promise<string[]> => {
    const args = ['ls-files', '-z', '--others', '--modified', '--directory'];
    return splitEntries(await context.repository.git(args, { workTree: checkout.root, index: checkout.index }));
  };
  const installAndStore = async (): Promise<ProcessResult | undefined> => {
    if (existsSync(stored)) return undefined;
    const before = new Set(await strays());
    const result = await request.run();
    const made = result.exitCode === 0 ? (await strays()).filter((path) => !before.has(path)) : [];
    // An install that also generated other files has to run every time.
    if (made.length > 0 && made.every((path) => /(^|\/)node_modules\/$/.test(path))) {
      await store(
        stored,
        checkout.root,
        made.map((path) => path.slice(0, -1)),
      );
    }
    return result;
  };
  const result = await withLock(lockOf(stored), installAndStore, request.signal);
  return (
    result ?? ((await restoreInstall(context, install, checkout.root, request.signal)) ? undefined : request.run())
  );
}

/** Whether installing runs or packs the project's own code, which the key does not cover. */
function readsTheSource(text: string): boolean {
  const manifest = parseManifest(text);
  const scripts = INSTALL_SCRIPTS.map((name) => manifest.scripts?.[name] ?? '');
  const isLocal = (version: string): boolean => /^(file:|link:|portal:|\.{1,2}\/)/.test(version);
  return (
    scripts.some((script) => !/^(husky( install)?)?$/.test(script)) ||
    Object.values(dependenciesOf(manifest)).some(isLocal)
  );
}

async function store(stored: string, root: string, folders: string[]): Promise<void> {
  const draft = `${stored}.draft`;
  await removeFolder(draft);
  mkdirSync(join(draft, 'files'), { recursive: true });
  if (!(await copyFolders(root, folders, join(draft, 'files')))) return removeFolder(draft);
  writeJson(join(draft, 'folders.json'), folders);
  renameSync(draft, stored);
  await evictOldest(dirname(stored));
}

/** A copy that is under way when its source goes fails, and its checkout then runs the install. */
async function evictOldest(folder: string): Promise<void> {
  const usedAt = (path: string): number => inspect(path)?.mtimeMs ?? 0;
  const newestFirst = namesIn(folder)
    .map((name) => join(folder, name))
    .sort((a, b) => usedAt(b) - usedAt(a));
  for (const path of newestFirst.slice(MAX_STORED)) {
    const stored = path.replace(/\.draft$/, '');
    const lock = tryLock(lockOf(stored));
    if ('holder' in lock) continue;
    if (existsSync(path) && !existsSync(`${stored}.draft`)) renameSync(path, `${stored}.draft`);
    await removeFolder(`${stored}.draft`).finally(lock.release);
  }
}

async function copyFolders(from: string, folders: string[], to: string, signal?: AbortSignal): Promise<boolean> {
  for (const folder of folders) {
    const { exitCode } = await runProcess([...COPY, join(from, folder), clearInside(to, folder)], { cwd: to, signal });
    if (exitCode !== 0) return false;
  }
  return existsSync(from);
}

function storeOf(context: WorkspaceContext, install: Install): string {
  return join(context.cacheFolder, 'installs', install.key);
}

function lockOf(stored: string): string {
  return join(stored, '..', '..', 'locks', `install-${basename(stored)}`);
}
