import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { Fault, messageOf } from '../model/fault.ts';
import { type Account, type Failure, faultFor, isPassing, LONG_WAIT_SECONDS, secondsUntil } from './failures.ts';
import { serveOnLoopback } from './loopback.ts';
import { isRecord, parseJson } from './streams.ts';
import type { Supervisor } from './supervise.ts';

const TRIES = 3;
const HOP_HEADERS = new Set(['host', 'connection', 'keep-alive', 'transfer-encoding', 'expect', 'accept-encoding']);

export interface Upstream {
  url: string;
  /** Absent for a server that needs none. */
  secret?: string;
  /** Added to each request. A gateway's own key is often among them. */
  headers?: Record<string, string>;
  onResponse?(body: NodeJS.ReadableStream): void;
}

export interface Relay {
  url: string;
  /** What the agent holds in place of the secret. It is worth nothing once the call ends. */
  standIn: string;
  /** Why the latest model request failed, if it did. */
  fault(): Fault | undefined;
}

/**
 * Stands between an agent and its model server, so that the real key is in no process that the agent can look into.
 * It also sees each failure exactly, and ends a call whose program would go on retrying for minutes.
 */
export async function startRelay(upstream: Upstream, account: Account, supervisor: Supervisor): Promise<Relay> {
  if (!URL.canParse(upstream.url))
    throw new Fault('unavailable', `${account.agent}'s base URL, "${upstream.url}", is not a URL.`);
  const standIn = `autobuild-${randomUUID()}`;
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0 });
  supervisor.afterwards(() => dispatcher.destroy());
  const watch = watchFailures(account, supervisor);

  const url = await serveOnLoopback(supervisor, async (request, response) => {
    const headers = withSecret(request.headers, standIn, upstream.secret);
    if (!headers) return void response.writeHead(401).end();
    const report = request.method === 'POST' ? watch.report : () => {};
    await forward({ dispatcher, upstream, headers: { ...headers, ...upstream.headers }, report }, request, response);
  });
  return { url, standIn, fault: watch.fault };
}

/** Undefined for a request without the stand-in: other users of the machine can reach loopback too. */
function withSecret(headers: IncomingHttpHeaders, standIn: string, secret?: string): IncomingHttpHeaders | undefined {
  const entries = Object.entries(passing(headers));
  if (!entries.some(([, value]) => value?.includes(standIn))) return undefined;
  return Object.fromEntries(
    entries.map(([name, value]) => [
      name,
      value?.includes(standIn) ? `${value}`.split(standIn).join(secret ?? 'none') : value,
    ]),
  );
}

function passing(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.has(name)));
}

interface Route {
  dispatcher: Dispatcher;
  upstream: Upstream;
  headers: IncomingHttpHeaders;
  report(failure: Failure | undefined): void;
}

async function forward(route: Route, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { dispatcher, upstream, headers, report } = route;
  const base = new URL(upstream.url);
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  const path = base.pathname.replace(/\/$/, '') + request.url;
  const method = request.method ?? 'GET';
  const body = await buffer(request);
  let answer: Dispatcher.ResponseData;
  try {
    answer = await dispatcher.request({ origin: base.origin, path, method, headers, body, signal: gone.signal });
  } catch (error) {
    if (!gone.signal.aborted) report({ message: `${base.origin}: ${messageOf(error) || 'connection refused'}` });
    return void response.writeHead(502).end();
  }

  response.writeHead(answer.statusCode, passing(answer.headers));
  if (answer.statusCode < 400) {
    report(undefined);
    upstream.onResponse?.(answer.body);
    return pipeline(answer.body, response);
  }
  const text = await answer.body.text();
  report({
    status: answer.statusCode,
    message: explain(answer.statusCode, text),
    retryAfterSeconds: waitIn(answer.headers),
  });
  response.end(text);
}

function explain(status: number, body: string): string {
  const parsed = parseJson(body);
  const message = isRecord(parsed) && isRecord(parsed.error) ? parsed.error.message : body;
  return `HTTP ${status}: ${message}`;
}

function waitIn(headers: IncomingHttpHeaders): number | undefined {
  const value = String(headers['retry-after']);
  return /^\d+(\.\d+)?$/.test(value) ? Number(value) : secondsUntil(Date.parse(value));
}

function watchFailures(account: Account, supervisor: Supervisor): Pick<Route, 'report'> & Pick<Relay, 'fault'> {
  let latest: Fault | undefined;
  let failedInARow = 0;
  return {
    fault: () => latest,
    report(failure) {
      latest = failure && faultFor(failure, account);
      if (!failure) failedInARow = 0;
      else if (latest && isPassing(failure)) {
        const hopeless = ++failedInARow >= TRIES || (failure.retryAfterSeconds ?? 0) > LONG_WAIT_SECONDS;
        if (hopeless) supervisor.fail(latest);
      }
    },
  };
}
