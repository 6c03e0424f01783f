import type { Repository } from '../../workspace/repository.ts';

export interface GitBlob {
  id: string;
  bytes: number;
}

/** What git holds for a path at a commit. Undefined when it has no such file, or was not asked. */
export type FindBlob = (commit: string, path: string) => GitBlob | undefined;

/** Looks up many files in one call. */
export async function findBlobs(repository: Repository, places: [commit: string, path: string][]): Promise<FindBlob> {
  // The answers come a line each, and repeat the name of what is missing.
  const names = [...new Set(places.map((place) => place.join(':')))].filter((name) => !/[\r\n]/.test(name));
  const input = names.map((name) => `${name}\n`).join('');
  const answers = names.length > 0 ? (await repository.git(['cat-file', '--batch-check'], { input })).split('\n') : [];
  const found = new Map(names.map((name, index) => [name, /^(\w+) blob (\d+)$/.exec(answers[index] ?? '')]));
  return (commit, path) => {
    const [, id, bytes] = found.get(`${commit}:${path}`) ?? [];
    return id ? { id, bytes: Number(bytes) } : undefined;
  };
}
