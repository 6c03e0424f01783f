import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import manifest from '../../../package.json' with { type: 'json' };
import { Fault } from '../../model/fault.ts';
import type { Dispatch } from '../../model/run.ts';
import { headOf } from '../../model/state.ts';
import type { Run } from '../../runs/run.ts';
import type { Host } from '../../steps/context.ts';
import { openBranch } from '../../steps/graph/branch.ts';
import { findCopiedFiles } from '../../workspace/copied-files.ts';
import { namesIn } from '../../workspace/files.ts';
import type { Server } from '../connection.ts';
import { commitsIn } from '../origin.ts';
import type { Job, RunOrder, Setup } from '../protocol.ts';
import type { Mirror } from './mirror.ts';

/** Temporal takes 2 MB a payload. */
const MAX_ORDER_BYTES = 1_900_000;

/**
 * The server allows a workflow task two minutes, and a history 51,200 events. A worker that takes a workflow over must
 * replay its whole history within the patience, so the usual length is far below that.
 */
export function readLimits(): Pick<RunOrder, 'patienceSeconds' | 'maxEvents'> {
  return {
    patienceSeconds: numberIn('AUTOBUILD_WORKER_TIMEOUT', { usual: 30, least: 2, most: 120 }),
    maxEvents: numberIn('AUTOBUILD_MAX_HISTORY', { usual: 12_000, least: 50, most: 45_000 }),
  };
}

function numberIn(variable: string, { usual, least, most }: Record<'usual' | 'least' | 'most', number>): number {
  const value = Number(process.env[variable] || usual);
  if (value >= least && value <= most) return value;
  throw new Fault('invalid', `${variable} must be a number from ${least} to ${most}.`);
}

/** Journalled before anything leaves this machine, so that whatever a kill cuts short can be found and cleared. */
export function announce({ address, namespace, taskQueue }: Server, run: Run): Dispatch {
  const name = `${run.state.id.replace(/[^\w-]+/g, '_')}-${randomBytes(5).toString('hex')}`;
  const dispatch = { address, namespace, taskQueue, name };
  run.emit({ type: 'run.dispatched', dispatch });
  return dispatch;
}

/** Puts the run's commits, blobs and settings on `origin`, and starts its workflow from where the journal stands. */
export async function send(server: Server, mirror: Mirror, job: Job, steering: string[]): Promise<void> {
  const { name, run, host, origin, post } = mirror;
  const order = orderFor(name, run, job, steering);
  if (gzipSync(JSON.stringify(order)).length > MAX_ORDER_BYTES)
    throw new Fault('invalid', `${run.state.id} is too large for a cluster, even compressed. Split it into features.`);
  const head = await localHead(run, host, job);
  const commits = [...new Set([head, ...commitsIn(job), ...order.results.flatMap(([, result]) => commitsIn(result))])];
  const folder = join(run.folder, 'blobs');
  const blobs = namesIn(folder).map((blob) => readFileSync(join(folder, blob), 'utf8'));
  await origin.open([head, ...commits]);
  await post.send('setup', { blobs, setup: setupFor(host, commits) });
  await server.client.workflow.start('run', {
    workflowId: name,
    taskQueue: server.taskQueue,
    workflowTaskTimeout: order.patienceSeconds * 1000,
    args: [order],
  });
}

function orderFor(name: string, { state, results }: Run, job: Job, steering: string[]): RunOrder {
  const landed = new Set(job.kind === 'feature' ? job.input.progress.landed.map(({ item }) => item) : []);
  // The turns of an item that has landed are never replayed.
  const needed = ([key]: [string, unknown]): boolean => !landed.has(key.split('/')[0] ?? '') || !/\/.*\//.test(key);
  return {
    ...{ name, job, steering, ...readLimits() },
    results: [...results].filter(needed),
    budget: state.settings.budget,
    spent: { run: state.ledger.run, items: [...state.ledger.items] },
  };
}

/** Makes the run's branch here first, so that what stands in its way is found before anything is spent. */
async function localHead({ state, emit }: Run, host: Host, job: Job): Promise<string> {
  const { branch } = state;
  return openBranch(
    { branch, commit: headOf(state), adopt: job.kind === 'feature' && !!state.commit },
    { ...host, emit },
  );
}

function setupFor({ runId, runBase: base, settings, workspace }: Host, commits: string[]): Setup {
  const { project, agents, budget } = settings;
  const copied = project.copy.filter((pattern) => findCopiedFiles(workspace.repository.root, [pattern]).length > 0);
  return { version: manifest.version, runId, base, settings: { project, agents, budget }, copied, commits };
}
