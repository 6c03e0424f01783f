import type { Blobs } from '../../model/blobs.ts';
import { failedGates } from '../../model/evidence.ts';
import { headOf, type RunState } from '../../model/state.ts';
import { openBlobs } from '../../runs/blobs.ts';
import { runFolder } from '../../runs/read.ts';
import { keptItems } from '../../views/concerns.ts';
import { MAX_LOOKS } from '../../views/html/build.ts';
import type { Link } from '../../views/html/document.ts';
import type { Change, Material } from '../../views/html/material.ts';
import { runPage } from '../../views/html/run-page.ts';
import { looksOf } from '../../views/looks.ts';
import { createMemo } from '../../workspace/memo.ts';
import { GitError, type Repository } from '../../workspace/repository.ts';
import { readPatches } from './patches.ts';
import { changedPaths, unseenPaths } from './paths.ts';
import { redactorOf } from './redactor.ts';
import { uncoveredLines } from './uncovered.ts';

const BLOB_CHARACTERS = 4_000_000;
const MAX_OUTPUTS = 20;
const remember = createMemo<Change>();

/** Reads what the journal only names, and renders the run. */
export async function pageOf(repository: Repository, state: RunState, link?: Link): Promise<string> {
  const blobs = openBlobs(runFolder(repository.root, state.id));
  // A live page is made again every second, and its change seldom differs.
  const gaps = keptItems(state).map(({ evidence }) => evidence?.uncovered ?? '');
  const key = [state.base, headOf(state), looksOf(state)[0]?.at, gaps.join('')].join(' ');
  const [change, contents] = await Promise.all([
    remember(repository, key, () => readChange(repository, state, blobs)).catch(unreadable),
    readBlobs(state, blobs),
  ]);
  return runPage(state, { change, blobs: contents }, Date.now(), link);
}

async function readChange(repository: Repository, state: RunState, blobs: Blobs): Promise<Change> {
  const { base } = state;
  const commit = headOf(state);
  const [paths, uncovered] = await Promise.all([
    changedPaths(repository, base, commit),
    uncoveredLines(repository, state, blobs, commit),
  ]);
  const untested = (path: string): number[] => [...(uncovered.get(path) ?? [])];
  const files = paths
    .map((file) => ({ ...file, uncovered: untested(file.path) }))
    .sort((one, other) => Math.sign(other.uncovered.length) - Math.sign(one.uncovered.length));
  const [patches, unseen] = await Promise.all([
    readPatches(repository, { base, commit, files, redact: redactorOf(repository, state) }),
    unseenPaths(repository, state, commit, files),
  ]);
  return { files: files.map((file) => ({ ...file, patch: patches.get(file.path) })), unseen };
}

/** A run's folder can outlive its commits. */
function unreadable(error: unknown): Change {
  if (!(error instanceof GitError)) throw error;
  return { files: [], unseen: [], problem: `The change could not be read: ${error.message}` };
}

async function readBlobs(state: RunState, blobs: Blobs): Promise<Material['blobs']> {
  const outputs = keptItems(state).flatMap(({ evidence }) =>
    (evidence ? failedGates(evidence) : []).flatMap(({ output }) => output ?? []),
  );
  const images = looksOf(state)
    .slice(0, MAX_LOOKS)
    .flatMap(({ screenshots }) => screenshots.map(({ image }) => image));
  const contents: Material['blobs'] = new Map();
  let room = BLOB_CHARACTERS;
  for (const ref of [...outputs.slice(0, MAX_OUTPUTS), ...images]) {
    const content = await blobs.get(ref);
    if (content.length > room) continue;
    room -= content.length;
    contents.set(ref, content);
  }
  return contents;
}
