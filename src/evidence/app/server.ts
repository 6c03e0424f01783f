import { get } from 'node:http';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { Fault } from '../../model/fault.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { Excerpt } from '../../workspace/excerpt.ts';
import { makeFolderInside } from '../../workspace/files.ts';
import type { EvidenceContext } from '../check.ts';

const HOSTS = ['127.0.0.1', '::1'];
const POLL_MS = 25;
const ANSWER_MS = 15_000;
/** An app that is still printing may still be compiling. */
const PATIENCE_MS = { silent: 30_000, most: 180_000 };

/** The app's own doing, with what it printed. */
export class AppFailure extends Error {
  readonly output: string;

  constructor(message: string, output = '') {
    super(message);
    this.output = output;
  }
}

export interface Server {
  url: string;
  /** What it has printed so far. */
  log(): string;
  /** `closely` also finds one that is only now going down. */
  hasDied(closely: boolean): Promise<boolean>;
  stop(): Promise<void>;
}

/** Starts the app on the checkout's leased port, and waits until it answers. Throws an `AppFailure` when it does not. */
export async function startServer(context: EvidenceContext, checkout: Checkout, command: string): Promise<Server> {
  const { signal, workspace } = context;
  const { port, dataDir } = await checkout.lease();
  if (await listener(port)) {
    throw new Fault('environment', `Another program has taken port ${port}, which was free. Resume to get a new one.`);
  }
  const env = { PORT: String(port), DATA_DIR: dataDir, TMPDIR: appTemp(checkout), HOST: '127.0.0.1', BROWSER: 'none' };
  const running = checkout.start(['/bin/sh', '-c', command], { env, signal });
  const printed = new Excerpt();
  let silentMs = 0;
  let ending: string | undefined;
  const drained = [running.stdout, running.stderr].map(async (stream) => {
    for await (const chunk of stream.setEncoding('utf8')) {
      printed.add(chunk);
      silentMs = 0;
    }
  });
  void running.exited.then(({ exitCode }) => {
    ending = exitCode === undefined ? 'was killed' : `exited with code ${exitCode}`;
  });
  const log = (): string =>
    workspace.redact(stripVTControlCharacters(printed.toString())).replaceAll(`${checkout.root}/`, '');

  async function hasDied(url: string, closely: boolean): Promise<boolean> {
    if (!ending && (!closely || (await ask(url)) !== 'refused')) return false;
    // Its last words say why.
    await Promise.race([Promise.all(drained), sleep(2000, undefined, { ref: false })]);
    return true;
  }

  async function stop(): Promise<void> {
    await running.stop();
    await Promise.all(drained);
    for (let waited = 0; await listener(port); waited += POLL_MS) {
      if (waited > 3000) throw new AppFailure(`PORT still answers after \`${command}\` was stopped.`, log());
      await sleep(POLL_MS);
    }
  }

  // Time is added up from the waits, so that a machine that slept fails no app.
  for (let waited = 0; !ending && !signal.aborted; waited += POLL_MS, silentMs += POLL_MS) {
    if (silentMs > PATIENCE_MS.silent || waited > PATIENCE_MS.most) break;
    const url = await listener(port);
    const answer = url && (await ask(url));
    if (answer === 'answered' && url && !ending) return { url, log, hasDied: (closely) => hasDied(url, closely), stop };
    if (answer === 'silent') [waited, silentMs] = [waited + ANSWER_MS, silentMs + ANSWER_MS];
    await sleep(POLL_MS);
  }
  const problem = ending ? `${ending} before it answered` : 'did not answer in time';
  await stop();
  signal.throwIfAborted();
  throw new AppFailure(`\`${command}\` ${problem}. It must keep running, and serve HTTP on the port in PORT.`, log());
}

/** Apart from the checkout's, so that it can be emptied while the browser runs. */
export function appTemp({ temp }: Checkout): string {
  return makeFolderInside(temp, 'app');
}

/** The URL of whatever listens on this port of loopback. */
async function listener(port: number): Promise<string | undefined> {
  for (const host of HOSTS) {
    const open = await new Promise<boolean>((resolve) => {
      const socket = connect(port, host);
      socket.on('error', () => resolve(false));
      socket.on('connect', () => {
        // A socket that is given the very port that it calls connects to itself.
        resolve(socket.localPort !== port);
        socket.destroy();
      });
    });
    if (open) return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
  }
  return undefined;
}

/** Any status will do: an API need not serve its root. */
function ask(url: string): Promise<'answered' | 'refused' | 'silent'> {
  return new Promise((resolve) => {
    const request = get(url, { agent: false, timeout: ANSWER_MS });
    const end = (answer: 'answered' | 'refused' | 'silent') => () => {
      resolve(answer);
      request.destroy();
    };
    request.on('response', end('answered')).on('error', end('refused')).on('timeout', end('silent'));
  });
}
