import { hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { DefaultLogger, NativeConnection, Runtime, Worker, type WorkerOptions } from '@temporalio/worker';
import { messageOf } from '../../model/fault.ts';
import { oneLine } from '../../model/text.ts';
import { loadConfig } from '../../project/config.ts';
import { packageFile } from '../../workspace/folders.ts';
import type { Repository } from '../../workspace/repository.ts';
import { probeSandbox } from '../../workspace/sandbox.ts';
import { openWorkspace } from '../../workspace/workspace.ts';
import { connect, dataConverter, type Server } from '../connection.ts';
import { requireOrigin } from '../origin.ts';
import { agentQueueOf, faultData, type News, type Outcome, type StepOrder } from '../protocol.ts';
import { attemptStep } from './attempt.ts';
import { HEARTBEAT_MS, startReporter } from './reporter.ts';
import { createSites, type Sites } from './sites.ts';
import { orphanedPlaces, vacate } from './worktrees.ts';

const SWEEP_MS = 60_000;
const IDENTITY = `${process.pid}@${hostname()}`;

export interface WorkerRequest {
  address: string;
  slots: number;
  sandbox: boolean;
  verbose: boolean;
  /** Once it is aborted, steps under way are handed back. */
  signal: AbortSignal;
  say(text: string): void;
}

/** Runs workflows and steps from this clone until it is told to stop. */
export async function serve(repository: Repository, request: WorkerRequest): Promise<void> {
  const { address, slots, sandbox, signal, say } = request;
  await requireOrigin(repository);
  await clearOrphans(repository, say);
  if (sandbox) await probeSandbox();
  const server = await connect({ address });
  const sites = createSites(repository, sandbox);
  const sweep = (): Promise<void> => sites.sweep().catch((error: unknown) => say(`warning: ${messageOf(error)}`));
  await sweep();

  installRuntime(request);
  const connection = await NativeConnection.connect(server.options);
  const workers = await createWorkers(server, connection, slots, (order) => step(server, sites, order, say));
  say(
    `Worker ${IDENTITY} serves queue ${server.taskQueue} at ${address}, ${slots} at a time, from ${repository.root}.`,
  );
  await runUntil(signal, workers, sweep);
  await sweep();
  await Promise.all([connection.close(), server.client.connection.close()]);
}

/** When one of the workers fails, the other stops too. */
async function runUntil(stop: AbortSignal, workers: Worker[], sweep: () => Promise<void>): Promise<void> {
  const ended = new AbortController();
  const signal = AbortSignal.any([stop, ended.signal]);
  async function tidy(): Promise<void> {
    while (await setTimeout(SWEEP_MS, true, { signal }).catch(() => false)) await sweep();
  }
  const stopped = tidy();
  await Promise.all(workers.map((worker) => worker.runUntil(stopped).finally(() => ended.abort())));
}

/** A dead worker's processes have ended with it. Opening a workspace takes down its services and its checkouts. */
async function clearOrphans(repository: Repository, say: WorkerRequest['say']): Promise<void> {
  const settings = { ...loadConfig(repository.root).project, folder: '' };
  const workspace = openWorkspace(repository, settings, { runId: 'rescued' });
  for (const place of orphanedPlaces(repository)) {
    const saved = await vacate(workspace, place);
    say(`Removed the worktree of an earlier worker.${saved ? ` What it held is in commit ${saved}.` : ''}`);
  }
}

function installRuntime({ verbose, say }: WorkerRequest): void {
  const level = verbose ? 'INFO' : 'ERROR';
  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger(level, ({ message, meta }) => say(`Temporal: ${message} ${meta?.error ?? ''}`.trim())),
    telemetryOptions: { logging: { filter: { core: level, other: 'ERROR' }, forward: {} } },
  });
}

async function createWorkers(
  { namespace, taskQueue }: Server,
  connection: NativeConnection,
  slots: number,
  perform: (order: StepOrder) => Promise<Outcome>,
): Promise<Worker[]> {
  const common = {
    ...{ connection, namespace, dataConverter, identity: IDENTITY },
    activities: { step: perform, publish: async (news: News[]) => news },
    maxConcurrentActivityTaskExecutions: slots,
    // A heartbeat's answer is how a step learns that it is cancelled, or has been given to another worker.
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
  } satisfies Partial<WorkerOptions>;
  return [
    await Worker.create({ ...common, taskQueue: agentQueueOf(taskQueue) }),
    await Worker.create({
      ...common,
      taskQueue,
      workflowBundle: { codePath: packageFile('dist', 'workflows.js') },
      // A workflow waits this long for the worker that last ran it, before another replays it.
      stickyQueueScheduleToStartTimeout: '3s',
    }),
  ];
}

async function step({ client }: Server, sites: Sites, order: StepOrder, say: WorkerRequest['say']): Promise<Outcome> {
  const context = Context.current();
  const reporter = startReporter(context, client, order);
  const started = Date.now();
  const { fault, ...ending } = await sites
    .use(order.name, (site) => attemptStep(site, order, reporter, context.cancellationSignal))
    .catch((error: unknown): Partial<Outcome> => {
      const { message, ...rest } = faultData(error);
      return { fault: { ...rest, message: oneLine(message, 1000) } };
    });
  const how = fault ? `failed: ${oneLine(fault.message)}` : 'result' in ending ? 'done' : 'cut off';
  say(`${order.name} ${oneLine(order.input.key)}: ${how} (${((Date.now() - started) / 1000).toFixed(1)} s)`);
  const named = fault && { fault: { ...fault, message: `Worker ${IDENTITY}: ${fault.message}` } };
  return { ...ending, ...named, reports: reporter.close() };
}
