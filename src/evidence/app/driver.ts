import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { Fault } from '../../model/fault.ts';
import { abridge } from '../../model/text.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { afterAwake } from '../../workspace/clock.ts';
import { Excerpt } from '../../workspace/excerpt.ts';
import { packageFile } from '../../workspace/folders.ts';
import type { RunningProcess } from '../../workspace/process.ts';
import type { AppContext } from './app.ts';
import { browserFiles, installed, launchOptions } from './browser.ts';

const FLOW_SECONDS = 30;
const OWN_SECONDS = 120;
const MAX_MESSAGE = 1500;

/** See `assets/flows/driver.mjs`. */
export type Order =
  | { name: 'reload' }
  | { name: 'open'; url: string; withPage: boolean; hasty?: boolean }
  | { name: 'run'; code: string; mustAssert?: boolean }
  | { name: 'elsewhere'; url: string; code: string }
  | { name: 'look'; url: string };

/** With no status, it went well. */
export interface Reply {
  status?: 'failed' | 'broken';
  /** It is broken whatever the app does. */
  certain?: boolean;
  message?: string;
  requests?: string[];
  screenshots?: { width: number; image: string }[];
  consoleErrors?: string[];
  accessibility?: string[];
}

export interface Driver {
  order(order: Order): Promise<Reply>;
  stop(): Promise<void>;
}

interface Started {
  running: RunningProcess;
  replies: AsyncIterator<string>;
  errors: Excerpt;
}

/** The sandboxed process that runs flows and the browser. It starts on demand, and again after a flow has ended it. */
export function createDriver(context: AppContext, checkout: Checkout): Driver {
  let current: Started | undefined;

  async function stop(): Promise<void> {
    const ending = current;
    current = undefined;
    await ending?.running.stop();
  }

  async function order(given: Order): Promise<Reply> {
    current ??= start(context, checkout);
    const { running, replies, errors } = current;
    let late = false;
    const cancel = afterAwake(('code' in given ? FLOW_SECONDS : OWN_SECONDS) * 1000, () => {
      late = true;
      void running.stop();
    });
    running.stdin.write(`${JSON.stringify(given)}\n`);
    const line = await replies.next().finally(cancel);
    context.signal.throwIfAborted();
    if (!line.done) return understand(JSON.parse(line.value), context);
    await stop();
    if (!('code' in given)) throw cannotDrive(late ? 'it did not answer.' : errors.toString());
    const message = late ? `It did not finish in ${FLOW_SECONDS} seconds.` : 'It ended the process that ran it.';
    return { status: 'broken', certain: true, message };
  }

  return { order, stop };
}

function start({ browser, signal }: AppContext, checkout: Checkout): Started {
  const settings = {
    playwright: installed('playwright'),
    axe: installed('axe-core'),
    launch: browser && launchOptions(browser),
  };
  const folder = packageFile('assets', 'flows');
  const running = checkout.start([process.execPath, `${folder}/driver.mjs`, JSON.stringify(settings)], {
    env: { NODE_OPTIONS: undefined, NO_PROXY: '*', no_proxy: '*', FORCE_COLOR: '0' },
    readable: [folder, ...browserFiles(browser)],
    readOnly: true,
    signal,
  });
  const errors = new Excerpt();
  running.stderr.setEncoding('utf8').on('data', (chunk: string) => errors.add(chunk));
  running.stdin.on('error', () => {});
  return { running, errors, replies: createInterface({ input: running.stdout })[Symbol.asyncIterator]() };
}

function understand(reply: Reply & { fault?: string }, { workspace }: AppContext): Reply {
  if (reply.fault !== undefined) throw cannotDrive(reply.fault);
  const clean = (text: string): string => abridge(workspace.redact(stripVTControlCharacters(text)).trim(), MAX_MESSAGE);
  const cleanAll = (texts: string[] | undefined): string[] | undefined =>
    texts && [...new Set(texts)].slice(0, 40).map(clean);
  return {
    ...reply,
    message: reply.message && clean(reply.message),
    requests: cleanAll(reply.requests),
    consoleErrors: cleanAll(reply.consoleErrors),
    accessibility: cleanAll(reply.accessibility),
  };
}

function cannotDrive(cause: string): Fault {
  const advice = 'If it is the browser, name another with `browser` in autobuild.yaml, and resume.';
  return new Fault('environment', `Playwright does not work here. ${advice}\n${abridge(cause.trim(), MAX_MESSAGE)}`);
}
