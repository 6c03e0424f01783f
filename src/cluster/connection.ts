import { setMaxListeners } from 'node:events';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Client, Connection, type DataConverter, isGrpcDeadlineError } from '@temporalio/client';
import { type ClientConnectConfig, loadClientConnectConfig } from '@temporalio/envconfig';
import { Fault, messageOf } from '../model/fault.ts';

const CONNECT_MS = 5000;
const COMPRESS_FROM_BYTES = 32 * 1024;

type Codec = NonNullable<DataConverter['payloadCodecs']>[number];
export type Payload = Parameters<Codec['encode']>[0][number];

export interface Server {
  address: string;
  namespace: string;
  taskQueue: string;
  options: ClientConnectConfig['connectionOptions'];
  client: Client;
}

/** Large payloads are compressed, so that a feature of thousands of tasks fits in one. Small ones stay readable. */
export const dataConverter: DataConverter = {
  payloadCodecs: [{ encode: async (all) => all.map(compressed), decode: async (all) => all.map(expanded) }],
};

/** Connects with Temporal's usual settings. A run that is already on a server names its namespace and queue. */
export async function connect(place: { address: string; namespace?: string; taskQueue?: string }): Promise<Server> {
  const { address } = place;
  if (!/^(?:[\w.-]+|\[[\da-f:]+\]):\d{1,5}$/i.test(address))
    throw new Fault('invalid', `--cluster ${address}: give the Temporal server as HOST:PORT, such as 127.0.0.1:7233.`);
  const config = readConfig();
  const { namespace = config.namespace ?? 'default', taskQueue = process.env.TEMPORAL_TASK_QUEUE || 'autobuild' } =
    place;
  const options = { ...config.connectionOptions, address };
  const connection = Connection.lazy({ ...options, connectTimeout: CONNECT_MS });
  try {
    await connection.withDeadline(Date.now() + CONNECT_MS, () =>
      connection.workflowService.describeNamespace({ namespace }),
    );
  } catch (error) {
    await connection.close();
    const advice = 'Check that it runs, and the TEMPORAL_NAMESPACE, TEMPORAL_TLS and TEMPORAL_API_KEY settings.';
    const cause = isGrpcDeadlineError(error) ? `no answer in ${CONNECT_MS / 1000} s` : messageOf(error);
    throw new Fault('unavailable', `Cannot use the Temporal server at ${address} (${cause}). ${advice}`);
  }
  return { address, namespace, taskQueue, options, client: new Client({ connection, namespace, dataConverter }) };
}

/** The client never takes its listeners off a signal, so each use gets a signal that is then thrown away. */
export function abortable<Result>(client: Client, signal: AbortSignal, calls: () => Promise<Result>): Promise<Result> {
  signal.throwIfAborted();
  const own = new AbortController();
  const abort = (): void => own.abort();
  setMaxListeners(0, own.signal);
  signal.addEventListener('abort', abort);
  return client.withAbortSignal(own.signal, calls).finally(() => signal.removeEventListener('abort', abort));
}

export function readPayload<Value>(payload: Payload): Value {
  return JSON.parse(Buffer.from(expanded(payload).data ?? []).toString());
}

function readConfig(): ClientConnectConfig {
  try {
    return loadClientConnectConfig();
  } catch (error) {
    throw new Fault('invalid', `Temporal's connection settings cannot be read: ${messageOf(error)}`);
  }
}

function compressed(payload: Payload): Payload {
  if (!payload.data || payload.data.length < COMPRESS_FROM_BYTES) return payload;
  return { metadata: { ...payload.metadata, compression: Buffer.from('gzip') }, data: gzipSync(payload.data) };
}

function expanded(payload: Payload): Payload {
  const { compression, ...metadata } = payload.metadata ?? {};
  return compression && payload.data ? { metadata, data: gunzipSync(payload.data) } : payload;
}
