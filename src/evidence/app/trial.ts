import type { FlowResult, Look, Trial } from '../../model/build.ts';
import type { TrialRequest } from '../../model/build-steps.ts';
import { commandsAt } from '../../workspace/commands.ts';
import { type App, type AppContext, withApp } from './app.ts';
import { createDriver, type Driver } from './driver.ts';
import { runFlow } from './flow.ts';
import { AppFailure } from './server.ts';

const NO_START =
  'There is no command that starts the app. Add a `start` script that serves all of it over HTTP on the port in PORT.';

/** Something to do with an app that has no data. */
type Use = (app: App, driver: Driver) => Promise<void>;

/** Builds and starts a commit, and runs each flow on fresh data. */
export async function tryCommit(context: AppContext, request: TrialRequest): Promise<Trial> {
  const { start } = await commandsAt(context.workspace, request.commit);
  if (!start) {
    const needed = request.needsServer || request.flows.length > 0;
    return { flows: [], failure: needed ? { message: NO_START } : undefined };
  }
  const trial: Trial = { start, flows: [] };
  const visit: Use = (app, driver) =>
    app.serve(async ({ url }) => {
      if (request.look) trial.look = await lookAt(context, driver, url);
    });
  const flows = request.flows.map(
    ({ sprint, flow, onServer }): Use =>
      async (app, driver) => {
        context.onActivity(`flow for ${sprint} ${flow.criterion}`);
        const run = { app, driver, flow, onServer, proven: request.proven, hasBrowser: context.browser !== undefined };
        const result: FlowResult = { sprint, flow, ...(await runFlow(run)) };
        trial.flows.push(result);
      },
  );
  try {
    await eachOnFreshData(context, request.commit, request.look || flows.length === 0 ? [visit, ...flows] : flows);
    // A server that was ended by an interruption did not die.
    context.signal.throwIfAborted();
    return trial;
  } catch (error) {
    context.signal.throwIfAborted();
    if (!(error instanceof AppFailure)) throw error;
    const output = error.output.trim() ? await context.blobs.put(error.output) : undefined;
    return { ...trial, failure: { message: error.message, output } };
  }
}

/** One checkout serves for as long as emptying its data folder leaves it as it was. */
async function eachOnFreshData(context: AppContext, commit: string, uses: Use[]): Promise<void> {
  const left = [...uses];
  while (left.length > 0) {
    await withApp(context, commit, async (app) => {
      const driver = createDriver(context, app.checkout);
      try {
        do await left.shift()?.(app, driver);
        while (left.length > 0 && (await app.forget()));
      } finally {
        await driver.stop();
      }
    });
  }
}

async function lookAt(context: AppContext, driver: Driver, url: string): Promise<Look> {
  context.onActivity('looking at the first page');
  const { screenshots = [], consoleErrors = [], accessibility = [] } = await driver.order({ name: 'look', url });
  const stored = screenshots.map(async ({ width, image }) => ({ width, image: await context.blobs.put(image) }));
  return { screenshots: await Promise.all(stored), consoleErrors, accessibility };
}
