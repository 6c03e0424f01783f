import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Fault } from '../../model/fault.ts';
import { isAncestor } from '../commits.ts';
import { clearInside, inspect, namesIn, readPlainFile, removeFolder } from '../files.ts';
import { ownFolder } from '../folders.ts';
import { KEPT_REFS } from '../kept.ts';
import { isOnBranch, listCheckouts } from '../linked-worktrees.ts';
import { withLock } from '../lock.ts';
import { GitError } from '../repository.ts';
import { readRecord, type Site } from './record.ts';

/** The worktree's own git folder, if git knows of it. */
export function gitDirOf({ context, path }: Site): string | undefined {
  return listCheckouts(context.repository).find((checkout) => checkout.path === path)?.gitDir;
}

/** Refuses a folder that we did not make. */
export function checkFolderIsOurs(site: Site): void {
  const found = inspect(site.path);
  const isFree = !found || (found.isDirectory() && namesIn(site.path).length === 0);
  if (isFree || (found.isDirectory() && readRecord(site)?.filled !== undefined)) return;
  const remedy = gitDirOf(site) ? `git worktree move ${site.path} <new place>` : `mv ${site.path} <new place>`;
  throw new Fault('invalid', `${site.path} exists, and autobuild did not make it. Move it away: ${remedy}`);
}

/** Moving a branch that is checked out elsewhere would change that checkout under the person's hands. */
export function checkBranchIsFree({ context, path, branch }: Site): void {
  const user = listCheckouts(context.repository).find(
    (other) => other.path !== path && isOnBranch(other.gitDir, branch),
  );
  if (!user) return;
  throw new Fault(
    'invalid',
    `The branch ${branch} is checked out in ${user.path}. Switch to another branch there, and try again.`,
  );
}

/** Refuses a branch of this name that holds commits which are neither ours nor part of `commit`. */
export async function checkBranchIsOurs(site: Site, tip: string, commit: string): Promise<void> {
  const { repository } = site.context;
  if (readRecord(site)?.branch === site.branch || (await isAncestor(repository, tip, commit))) return;
  if (await repository.git(['for-each-ref', '--count=1', '--contains', tip, KEPT_REFS])) return;
  const remedy = `git branch -m ${site.branch} ${site.name}-earlier`;
  throw new Fault(
    'invalid',
    `The branch ${site.branch} already exists, with commits that autobuild did not make. Rename it: ${remedy}`,
  );
}

/** Makes git know the worktree, whatever is or is not in its folder, and returns its git folder. No file is checked out. */
export async function register(site: Site, commit: string): Promise<string> {
  ownFolder(site.context.repository, 'worktrees');
  mkdirSync(site.path, { recursive: true });
  const known = gitDirOf(site);
  const gitDir = known && inspect(join(known, 'commondir')) ? known : await addToGit(site, commit, known);
  const pointer = `gitdir: ${gitDir}\n`;
  if (readPlainFile(join(site.path, '.git')) !== pointer) writeFileSync(clearInside(site.path, '.git'), pointer);
  return gitDir;
}

export async function unregister(site: Site): Promise<void> {
  await withLock(registryLock(site), async () => {
    const gitDir = gitDirOf(site);
    if (gitDir) await removeFolder(gitDir);
  });
}

function addToGit(site: Site, commit: string, broken: string | undefined): Promise<string> {
  const { repository } = site.context;
  const draft = join(site.notes, 'draft', basename(site.path));
  return withLock(registryLock(site), async () => {
    const unfinished = listCheckouts(repository).find(({ path }) => path === draft)?.gitDir;
    for (const stale of [broken, unfinished, draft]) if (stale) rmSync(stale, { recursive: true, force: true });
    return (inspect(join(repository.gitDir, 'reftable')) ? addThroughGit : addAtOnce)(site, commit, draft);
  });
}

/** A `git worktree add` that is killed leaves a HEAD that breaks `git log --all`, so the folder appears whole. */
function addAtOnce({ context, path }: Site, commit: string, draft: string): string {
  mkdirSync(draft, { recursive: true });
  const files = { HEAD: commit, commondir: '../..', gitdir: join(path, '.git') };
  for (const [name, line] of Object.entries(files)) writeFileSync(join(draft, name), `${line}\n`);
  const wanted = join(context.repository.gitDir, 'worktrees', basename(path).replace(/[^\w-]/g, '-'));
  let gitDir = wanted;
  for (let number = 1; inspect(gitDir); number++) gitDir = `${wanted}${number}`;
  mkdirSync(dirname(gitDir), { recursive: true });
  renameSync(draft, gitDir);
  return gitDir;
}

/** Only git can write a reftable. It adds a worktree only in an empty folder, so we point the draft's at the real one. */
async function addThroughGit({ context, path }: Site, commit: string, draft: string): Promise<string> {
  await context.repository.git(['worktree', 'add', '-q', '--no-checkout', '--detach', draft, commit], {
    config: ['worktree.useRelativePaths=false'],
  });
  const gitDir = readPlainFile(join(draft, '.git')).slice('gitdir: '.length).trim();
  writeFileSync(join(gitDir, 'gitdir.new'), `${join(path, '.git')}\n`);
  renameSync(join(gitDir, 'gitdir.new'), join(gitDir, 'gitdir'));
  rmSync(draft, { recursive: true });
  return gitDir;
}

/** `git worktree add` fails when it meets another that is half done. */
function registryLock({ context }: Site): string {
  return join(context.repository.gitDir, 'autobuild', 'lock');
}

/** Says what to do when git refuses the branch's name. */
export function explainBranchError(site: Site, error: unknown): unknown {
  if (!(error instanceof GitError)) return error;
  const other = /'refs\/heads\/([^']+)' exists; cannot create/.exec(error.stderr)?.[1];
  if (other)
    return new Fault(
      'invalid',
      `Git cannot have both ${site.branch} and your branch ${other}. Rename it: git branch -m ${other} <new name>`,
    );
  return /invalid ref format/.test(error.stderr)
    ? new Fault('invalid', `${site.branch} cannot be the name of a git branch. Choose another id.`)
    : error;
}
