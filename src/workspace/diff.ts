import { isObjectId } from './commits.ts';
import { createMemo } from './memo.ts';
import type { Repository } from './repository.ts';

export interface ChangedFile {
  path: string;
  oldPath?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  binary: boolean;
  /** Numbered as in the commit. */
  added: { line: number; text: string }[];
  /** Numbered as in the base. */
  removed: { line: number; text: string }[];
}

const DIFF = [
  'diff-tree',
  '-r',
  '--patch',
  '--find-renames',
  '--no-ext-diff',
  '--no-textconv',
  '--ignore-submodules=none',
];
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
const remember = createMemo<ChangedFile[]>();

export function changedFiles(repository: Repository, base: string, commit: string): Promise<ChangedFile[]> {
  const compare = async (): Promise<ChangedFile[]> =>
    parseDiff(await repository.git([...DIFF, '--raw', '-z', '--unified=0', base, commit, '--'], { neutral: true }));
  return isObjectId(base) && isObjectId(commit) ? remember(repository, `${base} ${commit}`, compare) : compare();
}

export function diffText(repository: Repository, base: string, commit: string, paths: string[] = []): Promise<string> {
  return repository.git([...DIFF, base, commit, '--', ...paths], {
    neutral: true,
    env: { GIT_LITERAL_PATHSPECS: '1' },
  });
}

/** The output lists the files, with their names unquoted, and then has their patches in the same order. */
function parseDiff(output: string): ChangedFile[] {
  if (!output) return [];
  const listEnd = output.indexOf('\0\0');
  const fields = output.slice(0, listEnd).split('\0').values();
  const patches = `\n${output.slice(listEnd + 2)}`.split('\ndiff --git ').slice(1).values();
  const files: ChangedFile[] = [];
  for (const summary of fields) {
    const letter = summary.split(' ')[4]?.[0] ?? '';
    const oldPath = letter === 'R' ? { oldPath: fields.next().value } : {};
    const path = fields.next().value ?? '';
    const file: ChangedFile = {
      path,
      ...oldPath,
      status: STATUSES[letter] ?? 'modified',
      binary: false,
      added: [],
      removed: [],
    };
    readPatch(file, patches.next().value ?? '');
    // A file that became a link, or the reverse, has one patch that removes it and one that adds it.
    if (letter === 'T') readPatch(file, patches.next().value ?? '');
    files.push(file);
  }
  return files;
}

function readPatch(file: ChangedFile, patch: string): void {
  let next: { removed: number; added: number } | undefined;
  for (const line of patch.split('\n')) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const text = line.slice(1, line.endsWith('\r') ? -1 : undefined);
    if (hunk) next = { removed: Number(hunk[1]), added: Number(hunk[2]) };
    else if (!next) file.binary ||= line.startsWith('Binary files ');
    else if (line.startsWith('+')) file.added.push({ line: next.added++, text });
    else if (line.startsWith('-')) file.removed.push({ line: next.removed++, text });
  }
}
