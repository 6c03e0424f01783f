import type { Gate } from '../../model/evidence.ts';
import type { FeatureSteps, SmokeCommand } from '../../model/feature.ts';
import { abridge, fenced, oneLine } from '../../model/text.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { commandsAt } from '../../workspace/commands.ts';
import type { ProcessResult } from '../../workspace/process.ts';
import { type Implementations, reportActivity, type StepContext } from '../context.ts';
import { graphSteps } from './steps.ts';

const DEFAULT_TIMEOUT_SECONDS = 120;
const BUILD_TIMEOUT_MS = 30 * 60_000;
const MAX_OUTPUT_CHARACTERS = 5000;

export const featureSteps: Implementations<FeatureSteps> = { ...graphSteps, smoke };

/** Runs a feature's smoke command on a clean checkout that is set up and built, with a port and a data folder. */
function smoke(input: SmokeCommand & { commit: string }, context: StepContext): Promise<Gate> {
  const { command, expectedExit, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = input;
  const { workspace, signal, blobs } = context;
  const fail = async (message: string, { output }: ProcessResult): Promise<Gate> => ({
    name: 'smoke',
    status: 'fail',
    message: workspace.redact(message),
    output: output.trim() ? await blobs.put(fenced(abridge(output, MAX_OUTPUT_CHARACTERS))) : undefined,
  });
  return workspace.withCheckout(input.commit, async (checkout) => {
    const shown = `\`${oneLine(command)}\``;
    const broken = await prepare(context, checkout, input.commit);
    if (broken) return fail(`${shown} could not run, because the project could not be set up and built.`, broken);
    reportActivity(context, command);
    const options = { label: 'smoke', timeoutMs: timeoutSeconds * 1000, signal };
    const result = await checkout.exclusively(() => checkout.run(command, options), signal);
    if (result.timedOut) return fail(`${shown} did not end within ${timeoutSeconds} s.`, result);
    if (result.exitCode !== expectedExit)
      return fail(`${shown} exited with ${result.exitCode ?? 'a signal'}, and ${expectedExit} is expected.`, result);
    return { name: 'smoke', status: 'pass', message: workspace.redact(`${shown} exited with ${expectedExit}.`) };
  });
}

/** The run that failed, if one did. */
async function prepare(context: StepContext, checkout: Checkout, commit: string): Promise<ProcessResult | undefined> {
  const { workspace, signal } = context;
  const [{ setup, build }] = await Promise.all([commandsAt(workspace, commit), checkout.lease()]);
  const installed = await checkout.setUp(setup, signal);
  if (installed && installed.exitCode !== 0) return installed;
  const built = build && (await checkout.run(build, { label: 'smoke-build', timeoutMs: BUILD_TIMEOUT_MS, signal }));
  return built && built.exitCode !== 0 ? built : undefined;
}
