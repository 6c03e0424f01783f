import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inspect } from './files.ts';
import { foldersUpFrom, packageFile } from './folders.ts';
import { type Repository, splitEntries } from './repository.ts';

// `git add` is not used: it runs the filters of nested repositories, fails on one that has no commit, and records the
// others as links to commits that nobody else has.

export interface Capture {
  root: string;
  /** An index of ours that holds the commit to compare with. It is brought up to date. */
  index: string;
  /** Says which changes to leave out. */
  skip(path: string, isNew: boolean): boolean;
  /** Submodules to record as plain files. */
  flatten?: string[];
}

interface Change {
  path: string;
  isNew: boolean;
}

type GitOnPaths = (args: string[], paths: string[]) => Promise<string>;

const SEED = '.autobuild-seed';
const HARNESS_FOLDERS = ['/.guardkit/runs/', '/.guardkit/worktrees/'];
/** Folders that hold build output when they lie beside such a file, and may hold source anywhere else. */
const BUILD_FOLDERS: [folder: string, manifest: RegExp][] = [
  ['target', /^(Cargo\.toml|pom\.xml)$/],
  ['bin', /\.(cs|fs|vb)proj$/],
  ['obj', /\.(cs|fs|vb)proj$/],
  ['TestResults', /\.(cs|fs|vb)proj$/],
];

/** The tree of what is in a folder, or undefined when nothing there differs from the index. */
export async function captureTree(repository: Repository, capture: Capture): Promise<string | undefined> {
  const git: GitOnPaths = (args, paths) =>
    repository.git(args, {
      workTree: capture.root,
      index: capture.index,
      input: paths.map((path) => `${path}\0`).join(''),
    });
  rmSync(`${capture.index}.lock`, { force: true });

  // Git looks inside a nested repository only once the index has an entry there.
  const seeds: string[] = [];
  let nested = capture.flatten?.map((path) => `${path}/`) ?? [];
  let changes: Change[];
  do {
    if (nested.length > 0) {
      const empty = await git(['hash-object', '-w', '--stdin'], []);
      await git(
        ['update-index', '--add', '--replace', '-z', '--index-info'],
        nested.map((path) => `100644 ${empty}\t${path}${SEED}`),
      );
      seeds.push(...nested.map((path) => path + SEED));
    }
    changes = await listChanges(repository, capture);
    nested = changes.map(({ path }) => path).filter((path) => path.endsWith('/') && !seeds.includes(path + SEED));
  } while (nested.length > 0);
  if (changes.length === 0 && seeds.length === 0) return undefined;

  const isPresent = presenceIn(capture.root);
  const paths = changes.map(({ path }) => path).filter((path) => !path.endsWith('/'));
  const gone = [...seeds, ...paths.filter((path) => !isPresent(path))];
  if (gone.length > 0) await git(['update-index', '--force-remove', '-z', '--stdin'], gone);
  await addFiles(git, capture.root, paths.filter(isPresent));
  return git(['write-tree'], []);
}

/** Git refuses a file that is not in the encoding that `.gitattributes` claims for it. Such files go in as they are. */
async function addFiles(git: GitOnPaths, root: string, paths: string[]): Promise<void> {
  const add = (some: string[]): Promise<string> =>
    git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], some);
  await add(paths).catch(async (error: unknown) => {
    const fields = (await git(['check-attr', '-z', '--stdin', 'working-tree-encoding'], paths)).split('\0');
    const encoded = new Set(paths.filter((_, index) => fields[index * 3 + 2] !== 'unspecified'));
    if (encoded.size === 0) throw error;
    await add(paths.filter((path) => !encoded.has(path)));
    for (const path of encoded) {
      await add([path]).catch(async () => {
        const blob = await git(['hash-object', '-w', '--no-filters', '--', path], []);
        const mode = statSync(join(root, path)).mode & 0o100 ? '100755' : '100644';
        await git(['update-index', '--add', '--replace', '-z', '--index-info'], [`${mode} ${blob}\t${path}`]);
      });
    }
  });
}

/** What differs from the index, apart from what is ignored, left by tools, or skipped. A nested repository ends in `/`. */
export async function listChanges(repository: Repository, { root, index, skip }: Capture): Promise<Change[]> {
  const excludes = [
    `--exclude-from=${packageFile('assets/git/leftovers')}`,
    ...HARNESS_FOLDERS.map((path) => `--exclude=${path}`),
  ];
  const args = ['ls-files', '-z', '-t', '--modified', '--others', '--exclude-standard', ...excludes];
  const isBuildOutput = buildOutputIn(root);
  return splitEntries(await repository.git(args, { workTree: root, index })).flatMap((entry) => {
    const isNew = entry.startsWith('? ');
    const path = entry.slice('? '.length);
    // A submodule may be removed, but never pointed at a commit that only this folder has.
    const isMovedSubmodule = !isNew && existsSync(join(root, path, '.git'));
    return isMovedSubmodule || (isNew && isBuildOutput(path)) || skip(path, isNew) ? [] : [{ path, isNew }];
  });
}

/** Whether a path is something that git can hold, reached through real folders. */
function presenceIn(root: string): (path: string) => boolean {
  const isFolder = remembered((folder) => inspect(join(root, folder))?.isDirectory() ?? false);
  return (path) => {
    const found = inspect(join(root, path));
    return Boolean(found?.isFile() || found?.isSymbolicLink()) && foldersUpFrom(dirname(path)).every(isFolder);
  };
}

function buildOutputIn(root: string): (path: string) => boolean {
  const isOutput = remembered((folder) => {
    const manifest = BUILD_FOLDERS.find(([name]) => `/${folder}`.endsWith(`/${name}`))?.[1];
    if (manifest) return readdirSync(join(root, dirname(folder))).some((name) => manifest.test(name));
    // A virtualenv, whatever it is called.
    return folder !== '' && folder !== '.' && existsSync(join(root, folder, 'pyvenv.cfg'));
  });
  return (path) => foldersUpFrom(dirname(path)).some(isOutput);
}

function remembered(test: (folder: string) => boolean): (folder: string) => boolean {
  const answers = new Map<string, boolean>();
  return (folder) => {
    if (!answers.has(folder)) answers.set(folder, test(folder));
    return answers.get(folder) === true;
  };
}
