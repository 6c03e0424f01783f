import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Blobs } from '../../model/blobs.ts';
import type { FeatureSteps } from '../../model/feature.ts';
import type { PlayInput, StepInput } from '../../model/steps.ts';
import type { Implementation } from '../../runs/engine.ts';
import { agentStateRoot } from '../../steps/call-agent.ts';
import { type Implementations, type StepContext, withRoomFor } from '../../steps/context.ts';
import { featureSteps } from '../../steps/graph/smoke.ts';
import { commitsIn, type Origin } from '../origin.ts';
import { filesIn, foldDetails, type Parcel } from '../parcels.ts';
import { faultData, type Outcome, type StepOrder } from '../protocol.ts';
import type { Reporter } from './reporter.ts';
import type { Site } from './sites.ts';
import { type AttemptPlace, newPlace, vacate } from './worktrees.ts';

type Ending = Omit<Outcome, 'reports'>;

/** One attempt at a step, in a place of its own. All that it made is on `origin` before anyone hears how it ended. */
export async function attemptStep(
  site: Site,
  order: StepOrder,
  reporter: Reporter,
  signal: AbortSignal,
): Promise<Ending> {
  const { host, origin } = site;
  const place = newPlace();
  const made = new Set<string>();
  const context: StepContext = {
    ...host,
    runId: place.name,
    folder: join(host.folder, place.name),
    blobs: noting(host.blobs, made),
    key: order.input.key,
    signal,
    emit: reporter.emit,
    // Part of a step is of no use without this attempt's worktree.
    once: (_name, work) => work(),
  };
  const ending = await perform(origin, order, place, context).catch((error: unknown) => failure(error, context));

  const saved = await vacate(host.workspace, place);
  const unfinished = saved && !('result' in ending) ? [saved] : [];
  const given = commitsIn(order.input);
  const isNew = (commit: string): boolean => !given.includes(commit) && !site.startingCommits.has(commit);
  const commits = [...commitsIn(ending.result), ...unfinished].filter(isNew);
  const [parcel] = await Promise.all([sendParcel(site, context, [...made]), origin.send(commits)]);
  if (parcel || commits.length > 0) reporter.emit({ type: 'delivery', commits, parcel });
  const rescued = unfinished.map((commit) => `What the player had written in ${context.key} is in commit ${commit}.`);
  for (const text of [...site.notices.splice(0), ...rescued]) reporter.emit({ type: 'notice', level: 'info', text });
  return ending;
}

async function perform(origin: Origin, order: StepOrder, place: AttemptPlace, context: StepContext): Promise<Ending> {
  await origin.fetch(commitsIn(order.input));
  context.signal.throwIfAborted();
  const step = stepsWith(origin)[order.step] as Implementation;
  return { result: (await withRoomFor(context, () => step(inPlace(order.input, place), context))) ?? null };
}

/** The run's branch lives on `origin`. Every other step is the one that a local run uses. */
function stepsWith(origin: Origin): Implementations<FeatureSteps> {
  return {
    ...featureSteps,
    openBranch: async ({ commit }) => (await origin.head()) ?? commit,
    land: ({ base, commit }) => origin.advance(base, commit),
  };
}

/** An agent's conversation stays where it was held, and every prompt stands alone. */
function inPlace(input: StepInput & Partial<PlayInput>, worktree: AttemptPlace): StepInput & Partial<PlayInput> {
  const { item, retry } = input;
  return {
    ...input,
    item: item && { ...item, worktree },
    conversation: undefined,
    retry: retry && { problems: retry.problems },
  };
}

async function failure(error: unknown, { signal, workspace, blobs }: StepContext): Promise<Ending> {
  if (signal.aborted) return {};
  const fault = faultData(error);
  return { fault: { ...fault, message: await foldDetails(workspace.redact(fault.message), blobs) } };
}

function noting(blobs: Blobs, made: Set<string>): Blobs {
  return {
    get: blobs.get,
    put(content) {
      made.add(content);
      return blobs.put(content);
    },
  };
}

async function sendParcel({ host, post }: Site, context: StepContext, blobs: string[]): Promise<string | undefined> {
  const logs = join(host.folder, 'logs');
  const parcel = { blobs, calls: filesIn(join(context.folder, 'calls')), logs: filesIn(logs) } satisfies Parcel;
  for (const folder of [logs, context.folder, agentStateRoot(context)])
    rmSync(folder, { recursive: true, force: true });
  if (Object.values(parcel).every((part) => Object.keys(part).length === 0)) return undefined;
  const path = `parcels/${randomUUID()}`;
  await post.send(path, parcel, true);
  return path;
}
