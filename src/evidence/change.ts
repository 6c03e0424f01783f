import { setImmediate } from 'node:timers/promises';
import { readFilesAt } from '../workspace/commits.ts';
import { type ChangedFile, changedFiles } from '../workspace/diff.ts';
import type { Repository } from '../workspace/repository.ts';
import { type FileKind, kindOf } from './file-kinds.ts';

export interface FileChange extends ChangedFile {
  kind: FileKind;
  /** Its path in the base. */
  basePath: string;
}

/** What a commit changed, with the texts on both sides read once. */
export interface Change {
  files: FileChange[];
  of(...kinds: FileKind[]): FileChange[];
  /** A file's text in the base. */
  before(path: string): Promise<string | undefined>;
  /** A file's text in the commit. */
  after(path: string): Promise<string | undefined>;
}

export async function readChange(repository: Repository, base: string, commit: string): Promise<Change> {
  const files = (await changedFiles(repository, base, commit)).flatMap(classify);
  const of = (...kinds: FileKind[]): FileChange[] => files.filter(({ kind }) => kinds.includes(kind));
  const code = of('source', 'test', 'harness').filter(({ binary }) => !binary);
  return {
    files,
    of,
    before: createReader(
      repository,
      base,
      code.map(({ basePath }) => basePath),
    ),
    after: createReader(
      repository,
      commit,
      code.map(({ path }) => path),
    ),
  };
}

/** A file renamed out of its kind, as from `a.test.js` to `a.test.js.bak`, is also a deletion of what it was. */
function classify(file: ChangedFile): FileChange[] {
  const basePath = file.oldPath ?? file.path;
  const [was, kind] = [kindOf(basePath), kindOf(file.path)];
  const changed = { ...file, kind, basePath };
  if (was === kind) return [changed];
  const { binary } = file;
  return [changed, { path: basePath, basePath, kind: was, status: 'deleted', binary, added: [], removed: [] }];
}

/** Reads the changed code while something slow runs. A failure is left for whoever needs the text. */
export async function readAhead(change: Change): Promise<void> {
  const [file] = change.of('source', 'test');
  if (!file) return;
  await setImmediate();
  await Promise.allSettled([change.before(file.basePath), change.after(file.path)]);
}

/** Both paths of a file that was renamed. */
export function pathsOf(file: FileChange): string[] {
  return file.oldPath ? [file.oldPath, file.path] : [file.path];
}

export function renamesOf({ files }: Change): Map<string, string> {
  return new Map(files.flatMap(({ oldPath, path }) => (oldPath ? [[oldPath, path] as const] : [])));
}

/** Lines that hold more than a comment, or the brackets that end a block. */
export function codeLines(lines: ChangedFile['added']): ChangedFile['added'] {
  return lines.filter(
    ({ text }) => !/^\s*($|\/\/|#($|[ !#])|\/\*((?!\*\/).)*(\*\/)?\s*$|\*(\s|\/\s*$|$)|[\])};,\s]+$)/.test(text),
  );
}

/** Source files that gained code, which is what tests are wanted for. */
export function newCode(change: Change): FileChange[] {
  return change.of('source').filter(({ added }) => codeLines(added).length > 0);
}

/** Whatever is asked for in one tick is read in one git call, the first time along with the `likely` files. */
function createReader(repository: Repository, commit: string, likely: string[]): Change['before'] {
  const batches = new Map<string, Promise<Map<string, string>>>();
  let waiting: { paths: string[]; texts: Promise<Map<string, string>> } | undefined;
  const startBatch = (): NonNullable<typeof waiting> => {
    const paths: string[] = [];
    const texts = Promise.resolve().then(() => {
      waiting = undefined;
      return readFilesAt(repository, commit, paths);
    });
    return { paths, texts };
  };
  return async (path) => {
    for (const wanted of batches.size === 0 ? [path, ...likely] : [path]) {
      if (batches.has(wanted)) continue;
      waiting ??= startBatch();
      waiting.paths.push(wanted);
      batches.set(wanted, waiting.texts);
    }
    return (await batches.get(path))?.get(path);
  };
}
