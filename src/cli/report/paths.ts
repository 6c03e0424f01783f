import { type FileKind, kindOf } from '../../evidence/file-kinds.ts';
import type { RunState } from '../../model/state.ts';
import type { ChangedPath } from '../../views/html/material.ts';
import { looksOf } from '../../views/looks.ts';
import { type Repository, splitEntries } from '../../workspace/repository.ts';
import { findBlobs } from './blob-ids.ts';

const STATUSES: Record<string, ChangedPath['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
const READING_ORDER: FileKind[] = ['source', 'harness', 'test', 'asset', 'other', 'docs', 'manifest'];
const MARKUP = /\.([jt]sx|vue|svelte|astro|ejs|erb|hbs|njk|pug|twig|liquid|jinja2?|cshtml|razor)$/;
const MAX_LOOKS = 20;

/** What changed, in the order in which a reviewer would read it. It reads no patch, so any size is quick. */
export async function changedPaths(repository: Repository, base: string, commit: string): Promise<ChangedPath[]> {
  const args = ['diff-tree', '-r', '-z', '--find-renames', '--raw', '--numstat', base, commit, '--'];
  const fields = splitEntries(await repository.git(args, { neutral: true })).values();
  const next = (): string => fields.next().value ?? '';
  const files: ChangedPath[] = [];
  let counted = 0;
  // First each file's status and names, then its counts in the same order.
  for (const field of fields) {
    if (field.startsWith(':')) {
      const status = STATUSES[field.split(' ')[4]?.[0] ?? ''] ?? 'modified';
      const oldPath = status === 'renamed' ? next() : undefined;
      files.push({ oldPath, path: next(), status, binary: false, added: 0, removed: 0 });
      continue;
    }
    const [added, removed] = field.split('\t');
    const file = files[counted++];
    // A rename's names follow its counts again.
    for (let names = file?.oldPath ? 2 : 0; names > 0; names--) next();
    if (file) Object.assign(file, { binary: added === '-', added: Number(added) || 0, removed: Number(removed) || 0 });
  }
  const ranks = new Map(files.map((file) => [file, READING_ORDER.indexOf(kindOf(file.path))]));
  return files.sort((one, other) => (ranks.get(one) ?? 0) - (ranks.get(other) ?? 0));
}

/** The styles, markup and assets among `files` that no browser looked at as they are in `commit`. */
export async function unseenPaths(
  repository: Repository,
  state: RunState,
  commit: string,
  files: ChangedPath[],
): Promise<string[]> {
  const visual = files.map(({ path }) => path).filter(isVisual);
  const looked = looksOf(state)
    .slice(0, MAX_LOOKS)
    .map((look) => look.commit);
  if (looked.length === 0) return visual;
  const places = [commit, ...looked].flatMap((at) => visual.map((path): [string, string] => [at, path]));
  const blobAt = await findBlobs(repository, places);
  return visual.filter((path) => !looked.some((at) => blobAt(at, path)?.id === blobAt(commit, path)?.id));
}

function isVisual(path: string): boolean {
  const kind = kindOf(path);
  return kind === 'asset' || (kind !== 'test' && MARKUP.test(path));
}
