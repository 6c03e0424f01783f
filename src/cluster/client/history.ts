import { setTimeout } from 'node:timers/promises';
import { isGrpcServiceError } from '@temporalio/client';
import { Fault, messageOf } from '../../model/fault.ts';
import { abortable, readPayload, type Server } from '../connection.ts';
import type { News, RunEnding } from '../protocol.ts';

const INVALID_ARGUMENT = 3;
const NOT_FOUND = 5;
/** gRPC's codes for cancelled, deadline exceeded, resource exhausted, internal and unavailable. */
const PASSING = [1, 4, 8, 13, 14];
const RETRY_MS = 500;

type Service = Server['client']['workflowService'];
type Response = Awaited<ReturnType<Service['getWorkflowExecutionHistory']>>;
type HistoryEvent = NonNullable<NonNullable<Response['history']>['events']>[number];

export interface Page {
  /** Each with its place among all the news of the dispatch, from 1. */
  news: { seq: number; news: News }[];
  ending?: RunEnding;
}

/** With this, the reader waits for more until the run ends, and sits out the server's absence. */
interface Following {
  signal: AbortSignal;
  onOutage(): void;
}

/** The news after the first `seen`, straight from the history of the run's workflow. */
export async function* readNews(
  server: Server,
  name: string,
  seen: number,
  following?: Following,
): AsyncGenerator<Page> {
  for (let seq = 0, given = seen, token: Uint8Array | undefined; ; ) {
    const response = await fetchPage(server, name, token, following);
    if (response === 'gone') {
      return yield { news: [], ending: lost(`The server at ${server.address} does not know this run.`) };
    }
    if (response === 'stale') {
      [seq, token] = [0, undefined];
      continue;
    }
    const events = response.history?.events ?? [];
    const news = events.flatMap(newsIn).map((each) => ({ seq: ++seq, news: each }));
    yield { news: news.filter((each) => each.seq > given), ending: endingIn(events.at(-1) ?? {}) };
    [given, token] = [Math.max(given, seq), response.nextPageToken];
    if (!token?.length) return;
  }
}

async function fetchPage(
  { client, namespace, address }: Server,
  workflowId: string,
  nextPageToken: Uint8Array | undefined,
  following?: Following,
): Promise<Response | 'gone' | 'stale'> {
  const request = { namespace, execution: { workflowId }, nextPageToken, waitNewEvent: following !== undefined };
  const call = (): Promise<Response> => client.workflowService.getWorkflowExecutionHistory(request);
  for (;;) {
    try {
      return await (following ? abortable(client, following.signal, call) : call());
    } catch (error) {
      following?.signal.throwIfAborted();
      const code = isGrpcServiceError(error) ? error.code : 0;
      if (code === NOT_FOUND) return 'gone';
      // A busy server now and then disowns a token that it gave out, and the history is then read again from its start.
      if (code === INVALID_ARGUMENT && nextPageToken) return 'stale';
      if (!following || !PASSING.includes(code))
        throw new Fault('unavailable', `Cannot read the run from ${address}: ${messageOf(error)}`);
      following.onOutage();
      await setTimeout(RETRY_MS, undefined, { signal: following.signal });
    }
  }
}

function newsIn(event: HistoryEvent): News[] {
  const [payload] = event.markerRecordedEventAttributes?.details?.result?.payloads ?? [];
  return payload ? readPayload(payload) : [];
}

function endingIn(event: HistoryEvent): RunEnding | undefined {
  const [result] = event.workflowExecutionCompletedEventAttributes?.result?.payloads ?? [];
  if (result) return readPayload(result);
  const terminated = event.workflowExecutionTerminatedEventAttributes;
  if (terminated || event.workflowExecutionCanceledEventAttributes)
    return { outcome: 'interrupted', message: terminated?.reason || 'It was ended on the server.' };
  const failed = event.workflowExecutionFailedEventAttributes;
  if (!failed && !event.workflowExecutionTimedOutEventAttributes) return undefined;
  return lost(`Its workflow failed: ${failed?.failure?.message ?? 'it timed out'}.`);
}

function lost(cause: string): RunEnding {
  return { outcome: 'error', fault: 'environment', message: `${cause} Resume it to go on from its journal.` };
}
