import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { javascript } from '../../bench/scoreboard/projects.mjs';
import { gatherEvidence, measureBase } from '../../src/evidence/gather.ts';
import { profileOf } from '../../src/model/profile.ts';
import { parseConfig } from '../../src/project/config.ts';
import { resolveSettings } from '../../src/project/settings.ts';
import { openBlobs } from '../../src/runs/blobs.ts';
import { openRepository } from '../../src/workspace/repository.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { commitFiles, createRepository, type Files, git } from '../support/repository.ts';

export const node = javascript('node:test');

/** A repository whose commands can reach `$OUTSIDE`, a folder that stands for the machine. */
export async function project(files: Files, config = {}, folder = '') {
  const root = createRepository(files);
  const outside = dirname(root);
  for (const name of ['HOME', 'XDG_CACHE_HOME', 'OUTSIDE']) vi.stubEnv(name, outside);
  onTestFinished(() => void vi.unstubAllEnvs());
  const repository = await openRepository(join(root, folder));
  const base = git(root, 'rev-parse', 'HEAD');
  const settings = resolveSettings(
    parseConfig(JSON.stringify(config), 'autobuild.yaml'),
    { sandbox: false },
    repository,
  );
  let runs = 0;

  /** Each has its own workspace and blobs, and shares only the cache on disk. */
  function newRun(signal = new AbortController().signal) {
    const runId = `run-${++runs}`;
    const activities: string[] = [];
    const workspace = openWorkspace(repository, settings.project, { runId });
    const context = {
      workspace,
      blobs: openBlobs(join(outside, runId)),
      signal,
      onActivity: (text) => activities.push(text),
    };
    const check = async (commit, { type = 'chore', ...request } = {}) => {
      const evidence = await gatherEvidence(context, {
        base,
        commit,
        profile: profileOf(type),
        mode: 'tdd',
        ...request,
      });
      return { ...evidence, gate: Object.fromEntries(evidence.gates.map((gate) => [gate.name, gate])) };
    };
    return { context, activities, check, measure: () => measureBase(context, base) };
  }

  return {
    root,
    outside,
    base,
    newRun,
    commit: (changes: Files) => commitFiles(root, changes),
    /** How many lines the commands have written to `$OUTSIDE/log`. */
    logged: () =>
      existsSync(join(outside, 'log')) ? readFileSync(join(outside, 'log'), 'utf8').split('\n').length - 1 : 0,
  };
}
