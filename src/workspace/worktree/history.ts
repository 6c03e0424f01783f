import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../model/fault.ts';
import { resolveCommit } from '../commits.ts';
import { copyIndex, inspect, readPlainFile, removeFolder } from '../files.ts';
import { trackedHiddenTests } from '../hidden-tests.ts';
import { keepCommits } from '../kept.ts';
import { isOnBranch } from '../linked-worktrees.ts';
import type { Place } from '../open-checkout.ts';
import {
  commitsVisited,
  createPrivateGit,
  createPrivateGitWithout,
  excludeFromPrivateGit,
  fetchPrivateCommits,
} from '../private-git.ts';
import { readRecord, type Site, updateRecord } from './record.ts';
import { checkBranchIsFree, explainBranchError } from './registration.ts';

/** What git leaves in a worktree's git folder in the middle of an operation. */
const UNFINISHED = [
  'MERGE_HEAD',
  'MERGE_MSG',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'rebase-merge',
  'rebase-apply',
  'sequencer',
  'index.lock',
];

export async function branchTip({ context, branch }: Site): Promise<string | undefined> {
  const { gitDir } = context.repository;
  const ref = `refs/heads/${branch}`;
  const loose = readPlainFile(join(gitDir, ref)).trim();
  if (/^[0-9a-f]+$/.test(loose)) return loose;
  const mayExist =
    loose || inspect(join(gitDir, 'reftable')) || readPlainFile(join(gitDir, 'packed-refs')).includes(` ${ref}\n`);
  return mayExist ? resolveCommit(context.repository, ref) : undefined;
}

/** Puts the branch and HEAD on `commit`. That commit is kept, and so is any that someone else made in the worktree. */
export async function pointAt(site: Site, gitDir: string, commit: string): Promise<void> {
  const { repository, runId } = site.context;
  const tip = await branchTip(site);
  const others = await commitsOfOthers(site, gitDir, tip, commit);
  if (tip !== commit || readRecord(site)?.commit !== commit || others.length > 0) {
    checkBranchIsFree(site);
    const move = `update refs/heads/${site.branch} ${commit} ${tip ?? '0'.repeat(commit.length)}`;
    await keepCommits(repository, runId, [commit, ...others], [move]).catch((error: unknown) => {
      throw explainBranchError(site, error);
    });
  }
  if (!isOnBranch(gitDir, site.branch)) await attachHead(site, gitDir);
  for (const name of UNFINISHED) if (inspect(join(gitDir, name))) rmSync(join(gitDir, name), { recursive: true });
  updateRecord(site, { branch: site.branch, commit, seen: [...(readRecord(site)?.seen ?? []), ...others] });
}

/** Commits that the branch or HEAD has been on, by the hand of a person or of a player without a sandbox. */
export async function commitsOfOthers(
  site: Site,
  gitDir: string,
  tip: string | undefined,
  ours?: string,
): Promise<string[]> {
  const record = readRecord(site);
  const known = new Set([ours, record?.commit, ...(record?.seen ?? [])]);
  const head = isOnBranch(gitDir, site.branch) ? tip : readPlainFile(join(gitDir, 'HEAD')).trim().replace('ref: ', '');
  const names = [tip, head, ...commitsVisited(gitDir)].filter((name) => name && !known.has(name));
  if (names.length === 0) return [];
  const found = await site.context.repository.git(['cat-file', '--batch-check'], { input: `${names.join('\n')}\n` });
  return found.match(/^\w+(?= commit )/gm) ?? [];
}

/** Makes `git status` in the worktree show what differs from our index. */
export async function shareIndex(site: Site, gitDir: string, commit: string): Promise<void> {
  copyIndex(site.index, join(gitDir, 'index'));
  const hidden = await trackedHiddenTests(site.context, commit);
  if (!hidden) return;
  const options = { gitDir, workTree: site.path, env: { GIT_LITERAL_PATHSPECS: '1' } };
  const input = await site.context.repository.git(['ls-files', '-z', '--', hidden], options);
  await site.context.repository.git(['update-index', '--skip-worktree', '-z', '--stdin'], { ...options, input });
}

/** Gives a sandboxed player a git folder of its own, in which it can commit, stash and branch. */
export async function lendPrivateGit(site: Site, commit: string): Promise<Place['git']> {
  const { repository } = site.context;
  const folder = join(site.notes, 'private', 'git');
  const git = { folder, commit, branch: site.branch, index: site.index };
  const hidden = await trackedHiddenTests(site.context, commit);
  if (hidden) await createPrivateGitWithout(repository, git, hidden);
  else createPrivateGit(repository, git);
  excludeFromPrivateGit(repository, folder, site.context.copied);
  const pointer = join(site.notes, 'private', 'pointer');
  writeFileSync(pointer, `gitdir: ${folder}\n`);
  const readable = hidden ? [] : [join(repository.gitDir, 'objects')];
  return { readable, writable: [folder], replaced: [{ path: join(site.path, '.git'), by: pointer }] };
}

/** Keeps what a player committed or stashed in its private git folder, and removes that folder. */
export async function reclaimPrivateGit(site: Site): Promise<void> {
  const { repository, runId, notice } = site.context;
  const lent = join(site.notes, 'private');
  if (!inspect(lent)) return;
  const commits = commitsVisited(join(lent, 'git'));
  try {
    if (commits.length > 0) {
      await fetchPrivateCommits(repository, join(lent, 'git'), commits);
      await keepCommits(repository, runId, commits);
    }
  } catch (error) {
    notice(
      `The commits that the player made by itself in ${site.name} are damaged; its files are kept. ${messageOf(error)}`,
    );
  }
  await removeFolder(lent);
}

async function attachHead(site: Site, gitDir: string): Promise<void> {
  const { repository } = site.context;
  const ref = `refs/heads/${site.branch}`;
  if (inspect(join(repository.gitDir, 'reftable')))
    await repository.git(['symbolic-ref', 'HEAD', ref], { gitDir, workTree: site.path });
  else writeFileSync(join(gitDir, 'HEAD'), `ref: ${ref}\n`);
}
