import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Run } from '../../runs/run.ts';
import type { Host } from '../../steps/context.ts';
import { retire } from '../../steps/graph/branch.ts';
import { worktreeOf } from '../../steps/worktrees.ts';
import { isAncestor, resolveCommit } from '../../workspace/commits.ts';
import { removeFolder } from '../../workspace/files.ts';
import { type Origin, openOrigin } from '../origin.ts';
import { dispatchesFolder, openPost, type Post, unpack } from '../parcels.ts';
import type { Page } from './history.ts';

/** What keeps the person's repository and run folder as a local run would have them. */
export interface Mirror {
  name: string;
  run: Run;
  host: Host;
  origin: Origin;
  post: Post;
  folder: string;
}

export async function openMirror(name: string, run: Run, host: Host): Promise<Mirror> {
  const { repository } = host.workspace;
  const folder = join(dispatchesFolder(repository, 'client'), name);
  const origin = openOrigin(repository, name, host.runId);
  return { name, run, host, origin, folder, post: await openPost(repository, name, folder) };
}

/** Commits and blobs come first, so that the journal never names what is not here. */
export async function takeIn(mirror: Mirror, page: Page['news']): Promise<void> {
  const { run, host, origin, post } = mirror;
  const deliveries = page.flatMap(({ news }) => (news.type === 'delivery' ? news : []));
  await origin.fetch(deliveries.flatMap(({ commits }) => commits));
  for await (const parcel of post.fetch(deliveries.flatMap(({ parcel }) => parcel ?? [])))
    await unpack(parcel, run.folder, host.blobs);

  const before = run.state.commit;
  for (const { seq, news } of page) if (news.type !== 'delivery') run.emit(news, { at: news.at, seq });
  if (run.state.commit && run.state.commit !== before) await moveBranch(mirror, run.state.commit);
}

/** Brings the branch and the worktrees to where the dispatch left them, and takes its refs off `origin`. */
export async function settle(mirror: Mirror): Promise<void> {
  const { run, host, origin } = mirror;
  // The last landing may have been cut short after it moved the branch.
  const head = run.state.kind === 'feature' && (await origin.head());
  if (head) await moveBranch(mirror, head);
  for (const { item, commit, landed } of run.state.items.values()) {
    const worktree = worktreeOf(host.workspace, item);
    if (!landed && commit) await worktree.moveTo(commit);
    else if (landed && existsSync(worktree.path)) await retire({ item }, { ...host, emit: run.emit });
  }
  await clear(mirror);
}

export async function clear({ origin, folder }: Mirror): Promise<void> {
  await Promise.all([origin.clear(), removeFolder(folder)]);
}

async function moveBranch({ run, host: { workspace } }: Mirror, head: string): Promise<void> {
  const { id, branch } = run.state;
  const tip = await resolveCommit(workspace.repository, `refs/heads/${branch}`);
  await workspace.worktree(id, branch).moveTo(head);
  if (!tip || tip === head || (await isAncestor(workspace.repository, tip, head))) return;
  const text = `Commit ${tip} was added to ${branch} here while the cluster held the branch. It is kept, but is not on the branch: cherry-pick it once the run has ended.`;
  run.emit({ type: 'notice', level: 'warning', text });
}
