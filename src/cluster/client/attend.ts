import { setTimeout } from 'node:timers/promises';
import type { Ending } from '../../model/run.ts';
import type { Controls } from '../../runs/engine.ts';
import type { Run } from '../../runs/run.ts';
import { abortable, readPayload, type Server } from '../connection.ts';
import { itemWorkflowId, type Pulse, SIGNALS } from '../protocol.ts';

const TICK_MS = 250;
const TICKS_A_LOOK = 4;
/** A run is stopped by a worker, so with none answering the server ends it instead. */
const STOP_PATIENCE_MS = 12_000;
const WAITING = 'waiting for a worker';

/** Until `signal` is aborted: passes on the person's notes and stop, and shows what each step is busy with. */
export async function attend(
  server: Server,
  name: string,
  run: Run,
  controls: Controls,
  signal: AbortSignal,
): Promise<void> {
  const workflow = server.client.workflow.getHandle(name);
  let stop: { ending: Ending; sentAt?: number } | undefined;
  let notesSent = 0;
  void controls.stopped.then((ending) => {
    stop = { ending };
  });

  async function passOn(): Promise<void> {
    const notes = controls.steering();
    if (notes.length > notesSent) await workflow.signal(SIGNALS.steer, notes.slice(notesSent));
    notesSent = notes.length;
    if (!stop || signal.aborted) return;
    if (!stop.sentAt) await workflow.signal(SIGNALS.stop, stop.ending);
    stop.sentAt ??= Date.now();
    if (Date.now() - stop.sentAt > STOP_PATIENCE_MS) await workflow.terminate(stop.ending.message);
  }

  for (let tick = 1; !signal.aborted; tick++) {
    // What fails is tried again on the next tick. The reader of the history says when the server is away.
    await abortable(server.client, signal, () =>
      Promise.allSettled([passOn(), tick % TICKS_A_LOOK === 0 && showActivity(server, name, run, signal)]),
    );
    await setTimeout(TICK_MS, undefined, { signal }).catch(() => {});
  }
}

async function showActivity({ client }: Server, name: string, run: Run, signal: AbortSignal): Promise<void> {
  const steps = [...run.state.active.values()];
  const ids = new Set([name, ...steps.flatMap(({ item }) => (item ? itemWorkflowId(name, item) : []))]);
  const answers = await Promise.allSettled([...ids].map((id) => client.workflow.getHandle(id).describe()));
  if (signal.aborted || answers[0]?.status !== 'fulfilled') return;
  const pulses = answers
    .flatMap((answer) => (answer.status === 'fulfilled' ? (answer.value.raw.pendingActivities ?? []) : []))
    .flatMap(({ heartbeatDetails }) => heartbeatDetails?.payloads ?? [])
    .map(readPayload<Pulse>);
  for (const { key, activity, waitingUntil = 0 } of steps) {
    // A step that has had a worker and shows no pulse has just ended.
    const queued = activity === undefined && waitingUntil < Date.now() ? WAITING : activity;
    const text = pulses.find((pulse) => pulse.key === key)?.activity ?? queued;
    if (text !== undefined && text !== activity && run.state.active.has(key)) run.emit({ type: 'activity', key, text });
  }
}
