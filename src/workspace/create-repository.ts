import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commitTree } from './commits.ts';
import { initRepository, type Repository } from './repository.ts';

/** Makes a folder a repository, if it is none yet, and gives it a first commit of what is there. */
export async function createRepository(
  folder: string,
  start: { message: string; gitignore?: string },
): Promise<Repository> {
  const ignoreFile = join(folder, '.gitignore');
  if (start.gitignore && !existsSync(ignoreFile)) writeFileSync(ignoreFile, start.gitignore);
  const repository = await initRepository(folder);
  await repository.git(['add', '--all']);
  const commit = await commitTree(repository, {
    tree: await repository.git(['write-tree']),
    parents: [],
    message: start.message,
  });
  // The empty old value refuses a branch that has a commit already.
  await repository.git(['update-ref', 'HEAD', commit, '']);
  return repository;
}
