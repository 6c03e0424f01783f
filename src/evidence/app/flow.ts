import type { Flow, FlowResult } from '../../model/build.ts';
import { abridge } from '../../model/text.ts';
import type { App } from './app.ts';
import type { Driver, Order, Reply } from './driver.ts';
import { AppFailure, type Server } from './server.ts';

/** Playwright's `page`, and not the word in a path such as `/items?page=2`. */
const USES_PAGE = /(?<![\w$.'"/?&-])page\s*[.,;)[]/;
const LOG_CHARACTERS = 600;
const VACUOUS = 'Its check passes before its act has run, on an app with no data, so it proves nothing.';
const BROWSER_ONLY =
  'Its data is only in the browser: another browser does not see it, and this one still does after the server has lost all of its own. Keep it on the server.';

export interface FlowRun {
  app: App;
  driver: Driver;
  hasBrowser: boolean;
  flow: Flow;
  onServer?: boolean;
  /** It has passed before, so whatever goes wrong now is the app's doing. */
  proven: boolean;
}

type Outcome = Pick<FlowResult, 'status' | 'message' | 'requests'>;

/** Act and check; and for a persistent flow, reload and check, restart and check. The app's data must be fresh. */
export async function runFlow(run: FlowRun): Promise<Outcome> {
  const { app, driver, flow } = run;
  let requests: string[] | undefined;
  let checked = run.proven;

  /** Undefined when all went well. */
  async function stage(when: string, server: Server, ...orders: Order[]): Promise<Outcome | undefined> {
    for (const order of orders) {
      const reply = await driver.order(order);
      requests = reply.requests ?? requests;
      if (await server.hasDied(reply.status !== undefined)) return died(when, server);
      if (reply.status) return wentWrong(when, reply, server, checked);
    }
    return undefined;
  }

  const check = { name: 'run', code: flow.check, mustAssert: true } as const;
  const withPage = run.hasBrowser && USES_PAGE.test(`${flow.act};${flow.check};`);
  const first = await app.serve(async (server) => {
    const open = { name: 'open', url: server.url, withPage } as const;
    const problem =
      (flow.persistent && !run.proven ? await beforeAct(driver, { ...open, hasty: true }, check) : undefined) ??
      (await stage('while it acts', server, open, { name: 'run', code: flow.act })) ??
      (await stage('in its check', server, check));
    checked = true;
    return problem ?? (flow.persistent ? stage('after a reload', server, { name: 'reload' }, check) : undefined);
  });
  if (first || !flow.persistent) return first ?? { status: 'passed', requests };
  const restarted = await app
    .serve((server) => stage('after a restart of the server', server, { name: 'reload' }, check))
    .catch(cannotRestart);
  if (restarted) return restarted;
  const faked = withPage && run.onServer && !run.proven && (await onlyInBrowser(run));
  return faked ? { status: 'failed', message: BROWSER_ONLY } : { status: 'passed', requests };
}

/** Both signs are needed. A login alone hides the data from another browser, and a cache alone outlives the server's. */
async function onlyInBrowser({ app, driver, flow: { check: code } }: FlowRun): Promise<boolean> {
  const passes = async (order: Order): Promise<boolean> => !(await driver.order(order)).status;
  if (await app.serve(({ url }) => driver.order({ name: 'elsewhere', url, code }).then(seesIt))) return false;
  if (!(await app.forget())) return false;
  return app.serve(async () => (await passes({ name: 'reload' })) && passes({ name: 'run', code }));
}

/** A check that has ended the driver has left no browser to ask again. */
function seesIt({ status, certain }: Reply): boolean {
  return !status || certain === true;
}

async function beforeAct(driver: Driver, open: Order, check: Order): Promise<Outcome | undefined> {
  if ((await driver.order(open)).status) return undefined;
  const { status, certain, message } = await driver.order(check);
  if (!status) return { status: 'broken', message: VACUOUS };
  return certain ? { status: 'broken', message: `Its check cannot be used. ${message}` } : undefined;
}

function died(when: string, server: Server): Outcome {
  return { status: 'failed', message: `The server died ${when}.\n${abridge(server.log().trim(), 1500)}` };
}

function wentWrong(when: string, { status, message = '' }: Reply, server: Server, checked: boolean): Outcome {
  const printed = server.log().trim().slice(-LOG_CHARACTERS);
  const said = `${message}${printed && `\nThe server last printed:\n${printed}`}`.replaceAll(server.url, '');
  return status === 'failed' || checked
    ? { status: 'failed', message: `It fails ${when}: ${said}` }
    : { status: 'broken', message: `It breaks ${when}: ${said}` };
}

function cannotRestart(error: unknown): Outcome {
  if (!(error instanceof AppFailure)) throw error;
  const message = `It fails at the restart, with data in DATA_DIR: ${error.message}\n${abridge(error.output.trim(), 1500)}`;
  return { status: 'failed', message };
}
