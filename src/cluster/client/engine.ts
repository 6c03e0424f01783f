import { Fault, messageOf } from '../../model/fault.ts';
import type { Dispatch, Ending } from '../../model/run.ts';
import type { RunState } from '../../model/state.ts';
import type { Controls, Engine } from '../../runs/engine.ts';
import type { Run } from '../../runs/run.ts';
import type { Host } from '../../steps/context.ts';
import { endingOf } from '../../workflows/governor.ts';
import type { Repository } from '../../workspace/repository.ts';
import { connect, type Server } from '../connection.ts';
import { requireOrigin } from '../origin.ts';
import { unfoldDetails } from '../parcels.ts';
import { type Job, type RunEnding, SIGNALS } from '../protocol.ts';
import { attend } from './attend.ts';
import { announce, readLimits, send } from './dispatch.ts';
import { readNews } from './history.ts';
import { clear, type Mirror, openMirror, settle, takeIn } from './mirror.ts';

const GOES_ON: Ending = { outcome: 'running' };

/**
 * Runs a job on workers, or attaches to the dispatch that the journal names. It ends `running` when the person leaves.
 * Whatever would keep it from starting is found now, before anything is journalled.
 */
export async function onCluster(
  repository: Repository,
  place: Dispatch | { address: string },
  jobOf: (state: RunState) => Job,
): Promise<Engine> {
  readLimits();
  await requireOrigin(repository);
  const server = await connect(place);
  return async (run, host, controls) => {
    try {
      await tellOfNoWorkers(server, run);
      for (;;) {
        const { full, ...ending } = await drive(server, run, host, controls, jobOf);
        const stopped = full && (await Promise.race([controls.stopped, undefined]));
        if (!full || stopped) return stopped || ending;
        run.emit({ type: 'run.resumed', flags: run.state.flags, settings: run.state.settings });
      }
    } catch (error) {
      const advice = run.state.dispatch ? '\nThe run is still on the cluster. Attach to it again with --resume.' : '';
      throw new Fault('environment', messageOf(error) + advice);
    } finally {
      await server.client.connection.close();
    }
  };
}

async function drive(
  server: Server,
  run: Run,
  host: Host,
  controls: Controls,
  jobOf: (state: RunState) => Job,
): Promise<RunEnding> {
  const attached = run.state.dispatch;
  const mirror = await openMirror((attached ?? announce(server, run)).name, run, host);
  try {
    if (!attached) await send(server, mirror, jobOf(run.state), controls.steering());
  } catch (error) {
    // The workflow may have started although its answer was lost. Both fail when there is nothing to undo.
    const workflow = server.client.workflow.getHandle(mirror.name);
    await Promise.allSettled([workflow.signal(SIGNALS.stop, endingOf(error)), clear(mirror)]);
    return endingOf(error);
  }
  const ending = await follow(server, mirror, controls);
  if (ending === GOES_ON) return ending;
  await settle(mirror);
  return { ...ending, message: ending.message && (await unfoldDetails(ending.message, host.blobs)) };
}

async function follow(server: Server, mirror: Mirror, controls: Controls): Promise<RunEnding> {
  const { name, run } = mirror;
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, controls.left]);
  const attending = attend(server, name, run, controls, signal);
  const text = `The server at ${server.address} does not answer. Waiting for it.`;
  const onOutage = (): void => {
    if (!run.state.notices.has(text)) run.emit({ type: 'notice', level: 'info', text });
  };
  try {
    for await (const { news, ending } of readNews(server, name, run.state.dispatch?.seen ?? 0, { signal, onOutage })) {
      await takeIn(mirror, news);
      if (ending) return ending;
    }
    throw new Error(`The history of ${name} has no ending.`);
  } catch (error) {
    if (controls.left.aborted) return GOES_ON;
    throw error;
  } finally {
    over.abort();
    await attending;
  }
}

/** A wait passes, so it is no warning: those stay in the report, among what needs an eye. */
async function tellOfNoWorkers({ client, namespace, taskQueue, address }: Server, run: Run): Promise<void> {
  const { pollers } = await client.workflowService.describeTaskQueue({ namespace, taskQueue: { name: taskQueue } });
  if (pollers.length > 0) return;
  const text = `No worker serves the queue ${taskQueue} yet, so the run waits. Start one in a clone: autobuild worker --cluster ${address}`;
  run.emit({ type: 'notice', level: 'info', text });
}
