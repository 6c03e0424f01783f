import { posix } from 'node:path';
import { ITEM_TRAILER } from '../model/item.ts';
import type { Commands, ProjectSettings } from '../model/settings.ts';
import { isObjectId, listFiles, readFilesAt } from './commits.ts';
import { foldersUpFrom } from './folders.ts';
import { createMemo } from './memo.ts';
import type { Repository } from './repository.ts';
import { cargo, dotnet, go, maven } from './toolchains/compiled.ts';
import { node } from './toolchains/node.ts';
import { python } from './toolchains/python.ts';
import { inFolder, type ProjectFolder, type Toolchain } from './toolchains/toolchain.ts';

const TOOLCHAINS = [node, python, go, cargo, maven, dotnet];
const NAMES = ['setup', 'build', 'test', 'lint', 'typecheck', 'start'] as const;
const ASIDES = /^(\..*|docs?|examples?|samples?|fixtures?|bench(marks?)?|vendor|third[-_]party|node_modules|website)$/;

interface Project {
  repository: Repository;
  settings: ProjectSettings;
  runBase?: string;
}

/** Each command has a part for each project that has one. */
type Detected = Record<(typeof NAMES)[number], string[]>;

const remember = createMemo<Commands>();
/** Nothing is forgotten: each answer builds on the one before it. */
const rememberFixed = createMemo<Detected>(Number.POSITIVE_INFINITY);

/** The commands for a commit. Configured ones win, and one that is turned off or not found is left out. */
export function commandsAt(project: Project, commit: string): Promise<Commands> {
  const { settings } = project;
  const choose = async (): Promise<Commands> => {
    const detected = await (settings.fixCommands ? fixedCommands : detectCommands)(project, commit);
    const chosen = NAMES.map((name) => [name, (settings.commands[name] ?? detected[name].join(' && ')).trim()]);
    return Object.fromEntries(chosen.filter(([, command]) => command));
  };
  return isObjectId(commit) ? remember(settings, commit, choose) : choose();
}

export function isManifest(path: string): boolean {
  return TOOLCHAINS.some(({ manifest }) => manifest.test(posix.basename(path)));
}

/** An item's commit may add a command, or a part for a new project. It can change or drop none that its parent had. */
function fixedCommands(project: Project, commit: string): Promise<Detected> {
  return rememberFixed(project.settings, commit, async () => {
    const parent = await parentOfItem(project, commit);
    const fixed = parent && (await fixedCommands(project, parent));
    const found = await detectCommands(project, commit);
    if (!fixed) return found;
    for (const name of NAMES) if (!fixed[name].every((part) => found[name].includes(part))) found[name] = fixed[name];
    return found;
  });
}

/** Undefined for the run's base and for a person's commit, which start afresh. */
async function parentOfItem({ repository, runBase }: Project, commit: string): Promise<string | undefined> {
  if (!runBase || commit === runBase) return undefined;
  const format = `--format=%P%n%(trailers:key=${ITEM_TRAILER})`;
  const listing = await repository.git(['rev-list', '-1', '--no-commit-header', format, commit, `^${runBase}`, '--']);
  const [parents = '', trailer] = listing.split('\n');
  return trailer ? parents.split(' ')[0] : undefined;
}

async function detectCommands({ repository, settings: { folder: start } }: Project, commit: string): Promise<Detected> {
  const files = await listFiles(repository, commit);
  const view = (path: string): ProjectFolder => viewFolder(repository, commit, files, path);
  const found = await Promise.all(
    findProjects(files, start).map(async ({ path, toolchain }) => ({
      folder: posix.relative(`/${start}`, `/${path}`),
      commands: await toolchain.detect(view(path)),
    })),
  );
  const commands = {} as Detected;
  for (const name of NAMES) {
    const parts = found.flatMap(({ folder, commands: own }) => (own[name] ? [inFolder(folder, own[name])] : []));
    // Two servers cannot be started one after the other.
    commands[name] = name === 'start' ? parts.slice(0, 1) : parts;
  }
  for (const toolchain of TOOLCHAINS) {
    const loose = commands.test.length === 0 && (await toolchain.looseTests?.(view(start)));
    if (loose) commands.test = [loose];
  }
  return commands;
}

/** Those in the nearest folder, going up, that has any; failing that, those one folder down, such as `api` and `web`. */
function findProjects(files: string[], start: string): { path: string; toolchain: Toolchain }[] {
  const manifests = files.filter(isManifest);
  const projectsIn = (path: string): { path: string; toolchain: Toolchain }[] => {
    const names = manifests.filter((file) => folderOf(file) === path).map((file) => posix.basename(file));
    return TOOLCHAINS.filter(({ manifest }) => names.some((name) => manifest.test(name))).map((toolchain) => ({
      path,
      toolchain,
    }));
  };
  const nearest = foldersUpFrom(start)
    .map(projectsIn)
    .find((projects) => projects.length > 0);
  const below = [...new Set(manifests.map(folderOf))].filter(
    (path) => folderOf(path) === start && !ASIDES.test(posix.basename(path)),
  );
  return nearest ?? below.flatMap(projectsIn);
}

function viewFolder(repository: Repository, commit: string, files: string[], path: string): ProjectFolder {
  const all = new Set(files);
  const prefix = path && `${path}/`;
  return {
    path,
    files: files.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length)),
    upwards: foldersUpFrom(path).map((above) => posix.relative(`/${path}`, `/${above}`) || '.'),
    has: (file) => all.has(posix.join(path, file)),
    async read(names) {
      const wanted = names.map((name) => posix.join(path, name));
      const texts = await readFilesAt(
        repository,
        commit,
        wanted.filter((file) => all.has(file)),
      );
      return wanted.map((file) => texts.get(file) ?? '');
    },
  };
}

function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}
