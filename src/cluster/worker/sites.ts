import { join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import type { Blobs } from '../../model/blobs.ts';
import { Fault, messageOf } from '../../model/fault.ts';
import { loadConfig } from '../../project/config.ts';
import { openBlobs } from '../../runs/blobs.ts';
import { agentPool, type Host } from '../../steps/context.ts';
import { namesIn, removeFolder } from '../../workspace/files.ts';
import { KEPT_REFS } from '../../workspace/kept.ts';
import type { Repository } from '../../workspace/repository.ts';
import { openWorkspace } from '../../workspace/workspace.ts';
import { type Origin, openOrigin } from '../origin.ts';
import { dispatchesFolder, openPost, type Post, unpack } from '../parcels.ts';
import type { Setup } from '../protocol.ts';
import { settingsOnWorker } from './settings.ts';

/** One dispatch as this worker knows it. Its steps share a workspace, and so what is known of each base. */
export interface Site {
  host: Host;
  origin: Origin;
  post: Post;
  startingCommits: Set<string>;
  /** What the workspace has said. The next attempt to end takes them along, as it does the logs. */
  notices: string[];
}

export interface Sites {
  use<Result>(name: string, work: (site: Site) => Promise<Result>): Promise<Result>;
  /** Forgets the dispatches that are over, here and on `origin`, where a late attempt may have left a ref. */
  sweep(): Promise<void>;
}

export function createSites(repository: Repository, sandbox: boolean): Sites {
  const folder = dispatchesFolder(repository, 'worker');
  const sites = new Map<string, Promise<Site>>();
  const inUse: string[] = [];
  return {
    async use(name, work) {
      if (!/^[\w-]+$/.test(name)) throw new Fault('invalid', `${name} is not the name of a dispatch.`);
      const site = sites.get(name) ?? openSite(repository, name, join(folder, name), sandbox);
      sites.set(name, site);
      site.catch(() => sites.delete(name));
      inUse.push(name);
      return site.then(work).finally(() => inUse.splice(inUse.indexOf(name), 1));
    },
    async sweep() {
      for (const name of namesIn(folder)) {
        const origin = (await sites.get(name)?.catch(() => undefined))?.origin ?? openOrigin(repository, name, name);
        if (inUse.includes(name) || (await origin.head()) || inUse.includes(name)) continue;
        sites.delete(name);
        await origin.clear();
        const input = await repository.git(['for-each-ref', '--format=delete %(refname)', `${KEPT_REFS}/${name}/`]);
        if (input) await repository.git(['update-ref', '--stdin'], { input: `${input}\n` });
        await removeFolder(join(folder, name));
      }
    },
  };
}

async function openSite(repository: Repository, name: string, folder: string, sandbox: boolean): Promise<Site> {
  const { root } = repository;
  const post = await openPost(repository, name, folder);
  const stored = openBlobs(folder);
  const setup = await readSetup(post, folder, stored);
  const settings = settingsOnWorker(setup, { root, config: loadConfig(root), sandbox });
  const origin = openOrigin(repository, name, name);
  await origin.enter(setup.commits);

  async function fetchBlob(ref: string): Promise<string> {
    for await (const { blobs } of post.fetch([`blobs/${ref}`])) await unpack({ blobs }, folder, stored);
    return stored.get(ref);
  }

  const blobs: Blobs = { put: stored.put, get: (ref) => stored.get(ref).catch(() => fetchBlob(ref)) };
  const notices: string[] = [];
  const options = {
    runId: name,
    runBase: setup.base,
    logFolder: join(folder, 'logs'),
    onNotice: (text: string) => void notices.push(text),
  };
  const workspace = openWorkspace(repository, settings.project, options);
  const host = { runId: setup.runId, runBase: setup.base, folder, settings, workspace, blobs, agent: agentPool(root) };
  return { host, origin, post, notices, startingCommits: new Set(setup.commits) };
}

async function readSetup(post: Post, folder: string, blobs: Blobs): Promise<Setup> {
  const { value: parcel } = await post
    .fetch(['setup'])
    .next()
    .catch((error: unknown) => {
      const advice = 'If it serves another repository, give each repository its own TEMPORAL_TASK_QUEUE.';
      throw new Fault('environment', `It cannot fetch this run from its origin. ${advice} ${messageOf(error)}`);
    });
  const setup: Setup = parcel.setup;
  if (setup.version !== manifest.version)
    throw new Fault('environment', `It has autobuild ${manifest.version}, and the run needs ${setup.version}.`);
  await unpack(parcel, folder, blobs);
  return setup;
}
