import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Blobs } from '../model/blobs.ts';
import { abridge } from '../model/text.ts';
import { blobRef } from '../runs/blobs.ts';
import { namesIn } from '../workspace/files.ts';
import type { Repository } from '../workspace/repository.ts';
import { fetchRefs, pushRefs, refOf } from './origin.ts';
import type { Setup } from './protocol.ts';

const MAX_FILE_CHARACTERS = 5_000_000;
const DETAILS = /\n\[details ([\da-f]{64})\]/;

type Files = Record<string, string>;

/** All that travels through `origin` and is not a commit of the project. */
export interface Parcel {
  blobs: string[];
  /** Prompts and transcripts. */
  calls?: Files;
  logs?: Files;
  setup?: Setup;
}

export interface Post {
  /** With `findable`, each blob in it can be fetched as `blobs/<hash>` too. */
  send(path: string, parcel: Parcel, findable?: boolean): Promise<void>;
  fetch(paths: string[]): AsyncGenerator<Parcel>;
}

/**
 * Parcels pass through a small repository in `folder`, which borrows the clone's configuration. Among the clone's own
 * objects they would outstay the run, and a player could read the logs of hidden tests.
 */
export async function openPost(repository: Repository, name: string, folder: string): Promise<Post> {
  const gitDir = join(folder, 'post.git');
  mkdirSync(gitDir, { recursive: true, mode: 0o700 });
  const format = await repository.git(['rev-parse', '--show-object-format']);
  await repository.git(['init', '--quiet', '--template=', `--object-format=${format}`], { gitDir });
  const options = { gitDir, config: [`include.path=${join(repository.gitDir, 'config')}`] };
  return {
    async send(path, parcel, findable) {
      const json = JSON.stringify(parcel);
      const header = `commit refs/${path}\ncommitter autobuild <> 0 +0000\ndata 0\nM 100644 inline parcel.json`;
      const input = `${header}\ndata ${Buffer.byteLength(json)}\n${json}\n`;
      await repository.git(['fast-import', '--quiet'], { gitDir, input });
      const paths = new Set([path, ...(findable ? parcel.blobs.map((blob) => `blobs/${blobRef(blob)}`) : [])]);
      const refspecs = [...paths].map((each) => `+refs/${path}:${refOf(name, each)}`);
      await pushRefs(repository, refspecs, options);
    },
    async *fetch(paths) {
      if (paths.length === 0) return;
      const refspecs = paths.map((path) => `+${refOf(name, path)}:refs/${path}`);
      await fetchRefs(repository, refspecs, options);
      for (const path of paths)
        yield JSON.parse(await repository.git(['cat-file', 'blob', `refs/${path}:parcel.json`], { gitDir }));
    },
  };
}

/** Where a client or a worker keeps what it needs for each dispatch. No sandbox reaches it. */
export function dispatchesFolder({ gitDir }: Repository, side: 'client' | 'worker'): string {
  return join(gitDir, 'autobuild', 'cluster', side);
}

export function filesIn(folder: string): Files {
  const read = (name: string): string => abridge(readFileSync(join(folder, name), 'utf8'), MAX_FILE_CHARACTERS);
  return Object.fromEntries(namesIn(folder).map((name) => [name, read(name)]));
}

/** Puts a parcel's files where a local run would have written them. */
export async function unpack(parcel: Parcel, runFolder: string, blobs: Blobs): Promise<void> {
  for (const blob of parcel.blobs) await blobs.put(blob);
  for (const kind of ['calls', 'logs'] as const) {
    for (const [name, text] of Object.entries(parcel[kind] ?? {})) {
      mkdirSync(join(runFolder, kind), { recursive: true });
      (name.endsWith('.log') ? appendFileSync : writeFileSync)(join(runFolder, kind, basename(name)), text);
    }
  }
}

/** A fault's later lines are a command's output, which stays out of history. */
export async function foldDetails(message: string, blobs: Blobs): Promise<string> {
  const end = message.indexOf('\n');
  return end < 0 ? message : `${message.slice(0, end)}\n[details ${await blobs.put(message.slice(end))}]`;
}

export async function unfoldDetails(message: string, blobs: Blobs): Promise<string> {
  const [mark, ref] = DETAILS.exec(message) ?? [];
  const details = ref && (await blobs.get(ref).catch(() => ''));
  return mark ? message.replace(mark, () => details ?? '') : message;
}
