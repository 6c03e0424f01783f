import { appendFileSync, copyFileSync, cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commitTree, FALLBACK_IDENTITY } from './commits.ts';
import { copyIndex, namesIn, readPlainFile } from './files.ts';
import type { Repository } from './repository.ts';

export interface PrivateGit {
  folder: string;
  commit: string;
  /** Left out, HEAD is detached. */
  branch?: string;
  /** An index of the commit, which is copied. */
  index: string;
}

/** A git folder that borrows the repository's objects and tags, so that git works in a checkout and changes nothing real. */
export function createPrivateGit(repository: Repository, git: PrivateGit): void {
  const { gitDir } = repository;
  writeSkeleton(git);
  writeFileSync(join(git.folder, 'objects/info/alternates'), `${join(gitDir, 'objects')}\n`);
  if (existsSync(join(gitDir, 'shallow'))) copyFileSync(join(gitDir, 'shallow'), join(git.folder, 'shallow'));
  // Builds take their version number from tags.
  const packedTags = readPlainFile(join(gitDir, 'packed-refs')).match(/^\w+ refs\/tags\/.*\n/gm);
  if (packedTags) writeFileSync(join(git.folder, 'packed-refs'), packedTags.join(''));
  if (namesIn(join(gitDir, 'refs/tags')).length > 0)
    cpSync(join(gitDir, 'refs/tags'), join(git.folder, 'refs/tags'), { recursive: true });
}

/** The same with no history and no borrowed objects: one commit, which lacks the `withheld` path. */
export async function createPrivateGitWithout(
  repository: Repository,
  git: PrivateGit,
  withheld: string,
): Promise<void> {
  writeSkeleton(git);
  mkdirSync(join(git.folder, 'objects/pack'));
  const options = { index: join(git.folder, 'index'), env: { GIT_LITERAL_PATHSPECS: '1' } };
  await repository.git(['rm', '-r', '-f', '-q', '--cached', '--ignore-unmatch', '--', withheld], options);
  const tree = await repository.git(['write-tree'], options);
  const commit = await commitTree(repository, { tree, parents: [], message: 'The project so far' });
  await repository.git(['pack-objects', '-q', '--revs', join(git.folder, 'objects/pack/pack')], {
    input: `${commit}\n`,
  });
  writeHead({ ...git, commit });
}

/** What a player commits is kept, so its `git add` must pass over what the user's does, and over the `copy` files. */
export function excludeFromPrivateGit(repository: Repository, folder: string, copied: string[]): void {
  const patterns = copied.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
  mkdirSync(join(folder, 'info'), { recursive: true });
  const usersOwn = readPlainFile(join(repository.gitDir, 'info/exclude'));
  writeFileSync(join(folder, 'info/exclude'), [usersOwn, ...patterns, ''].join('\n'));
}

/** Every commit that HEAD or the stash has been on, according to the reflogs in a git folder. */
export function commitsVisited(folder: string): string[] {
  const logs = ['logs/HEAD', 'logs/refs/stash'].map((log) => readPlainFile(join(folder, log)));
  return [...new Set(logs.join('\n').match(/(?<=^[0-9a-f]{40,64} )[0-9a-f]{40,64}(?= )/gm))].filter((id) =>
    /[^0]/.test(id),
  );
}

/** Brings commits from a private git folder into the repository, checking each object on the way. */
export async function fetchPrivateCommits(repository: Repository, folder: string, commits: string[]): Promise<void> {
  // A player had the folder, so nothing of it but its objects is used.
  const source = `${folder}-source`;
  const [first = ''] = commits;
  writeSkeleton({ folder: source, commit: first });
  const objects = [join(repository.gitDir, 'objects'), join(folder, 'objects')];
  writeFileSync(join(source, 'objects/info/alternates'), objects.map((path) => `${path}\n`).join(''));
  const args = ['fetch', '-q', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', source, ...commits];
  await repository.git(args, {
    config: ['protocol.version=2', 'protocol.file.allow=always'],
    signal: AbortSignal.timeout(60_000),
  });
}

function writeSkeleton(git: Omit<PrivateGit, 'index'> & { index?: string }): void {
  const { folder, commit, index } = git;
  for (const name of ['objects/info', 'refs']) mkdirSync(join(folder, name), { recursive: true });
  const isSha256 = commit.length === 64;
  const config = [
    `[core]\nrepositoryformatversion = ${isSha256 ? 1 : 0}\nlogAllRefUpdates = true\nfsmonitor = false`,
    `[user]\nname = ${FALLBACK_IDENTITY.name}\nemail = ${FALLBACK_IDENTITY.email}`,
    '[commit]\ngpgSign = false\n[tag]\ngpgSign = false\n[gc]\nauto = 0\n',
  ];
  writeFileSync(join(folder, 'config'), config.join('\n'));
  if (isSha256) appendFileSync(join(folder, 'config'), '[extensions]\nobjectFormat = sha256\n');
  writeHead(git);
  if (index) copyIndex(index, join(folder, 'index'));
}

function writeHead({ folder, commit, branch }: Omit<PrivateGit, 'index'>): void {
  writeFileSync(join(folder, 'HEAD'), branch ? `ref: refs/heads/${branch}\n` : `${commit}\n`);
  if (!branch) return;
  const ref = join(folder, 'refs/heads', branch);
  mkdirSync(dirname(ref), { recursive: true });
  writeFileSync(ref, `${commit}\n`);
}
