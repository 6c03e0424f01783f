import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AppContext, withApp } from '../../evidence/app/app.ts';
import { browserAt, browserServer, findBrowser as search } from '../../evidence/app/browser.ts';
import { AppFailure } from '../../evidence/app/server.ts';
import { tryCommit } from '../../evidence/app/trial.ts';
import { type Look, sidesOf, type Trial } from '../../model/build.ts';
import type { BuildSteps, EvaluateInput, TrialRequest } from '../../model/build-steps.ts';
import { Fault } from '../../model/fault.ts';
import type { Section } from '../../model/item.ts';
import type { Answer, Review } from '../../model/steps.ts';
import { abridge, bullets, count } from '../../model/text.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { evidenceContext, type StepContext } from '../context.ts';
import { askCoach } from '../review.ts';

export async function findBrowser(_input: unknown, { settings, workspace }: StepContext): Promise<null> {
  if (search(settings.browser, workspace.repository.root)) return null;
  throw new Fault(
    'unavailable',
    'A frontend is evaluated in Chrome or Chromium, and neither was found. Install one, or give its path as `browser` in autobuild.yaml, and resume.',
  );
}

export function tryApp(request: TrialRequest, context: StepContext): Promise<Trial> {
  return tryCommit(appContext(context), request);
}

/** The coach uses an app of its own, so nothing that it does there is left when its flows run. */
export async function evaluate(input: EvaluateInput, context: StepContext): ReturnType<BuildSteps['evaluate']> {
  try {
    return await withApp(appContext(context), input.commit, async ({ checkout, serve }) => {
      const ask = (url?: string): Promise<Answer<Review>> => askAbout(input, context, checkout, url);
      const answer = await (input.trial.start ? serve(({ url }) => ask(url)) : ask());
      return { ...answer, lease: await checkout.lease() };
    });
  } catch (error) {
    if (!(error instanceof AppFailure)) throw error;
    const output = abridge(error.output.trim(), 1500);
    throw new Fault(
      'environment',
      `${input.item.id} started a moment ago, and now does not: ${error.message}\n${output}`,
    );
  }
}

async function askAbout(
  input: EvaluateInput,
  context: StepContext,
  checkout: Checkout,
  url?: string,
): Promise<Answer<Review>> {
  const { side, trial, retry } = input;
  const { browser } = appContext(context);
  const replayed =
    trial.flows.length > 0 ? ` Earlier sprints still pass their ${count(trial.flows.length, 'flow')}.` : '';
  const running = `The app is running at ${url} with no data yet.`;
  const briefing: Section[] = [
    ...sidesOf(side).map((name) => ({ prompt: `build-score-${name}` })),
    ...(url
      ? [{ heading: 'The app', text: running + replayed }, { prompt: 'build-flows' }]
      : [{ prompt: 'build-no-server' }]),
    ...(trial.look ? await lookSections(trial.look, context, checkout) : []),
    ...(input.briefing ?? []),
  ];
  // A conversation that is continued hears only this, and the app that it knew has gone.
  const again = retry && url ? { ...retry, problems: [...retry.problems, running] } : retry;
  const mcpServers = trial.look && browser ? [{ name: 'playwright', command: browserServer(checkout, browser) }] : [];
  return askCoach({ ...input, briefing, retry: again }, context, { checkout, access: 'run', mcpServers });
}

async function lookSections(look: Look, { blobs }: StepContext, checkout: Checkout): Promise<Section[]> {
  const files = look.screenshots.map(async ({ width, image }) => {
    const file = join(checkout.temp, `screenshot-${width}.jpg`);
    writeFileSync(file, await blobs.get(image), 'base64');
    return `${width} px wide: ${file}`;
  });
  return [
    { heading: 'Screenshots of the first page', text: bullets(await Promise.all(files)) },
    { heading: 'Errors in its console', text: bullets(look.consoleErrors) || 'None.' },
    { heading: 'Accessibility findings (axe-core)', text: bullets(look.accessibility) || 'None.' },
  ];
}

/** A backend needs no browser, so one that is not there is no fault here. */
function appContext(context: StepContext): AppContext {
  return {
    ...evidenceContext(context),
    browser: browserAt(context.settings.browser, context.workspace.repository.root),
  };
}
