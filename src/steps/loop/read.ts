import { knownBaseline } from '../../evidence/baseline.ts';
import { compareTests, withStatus } from '../../evidence/compare-tests.ts';
import { succeeded } from '../../evidence/measurement.ts';
import type { TestResult } from '../../model/evidence.ts';
import type { LoopMode, Reading, Signal } from '../../model/loop.ts';
import { TIME } from '../../model/loop-signal.ts';
import type { LoopSteps } from '../../model/loop-steps.ts';
import { commandsAt } from '../../workspace/commands.ts';
import type { Implementations, StepContext } from '../context.ts';
import {
  breakdownOf,
  crashOf,
  failureOf,
  metricOf,
  type SignalRun,
  saveRunLog,
  storeOutput,
  timeoutAfter,
  withBench,
} from './signal.ts';

/** In these modes a signal that fails is an answer. In the others it is a crash. */
export function mayFail(mode: LoopMode): boolean {
  return mode === 'fix' || mode === 'feature' || mode === 'debug';
}

export const runSignal: Implementations<LoopSteps>['runSignal'] = async (input, context) => {
  const { mode, signal, commit, earlier, turn = 0 } = input;
  const timeoutMs = timeoutAfter(input.seconds);
  const run =
    (mayFail(mode) && (await suiteRunOf(context, commit, signal))) ||
    (await withBench(context, commit, (bench) =>
      bench[mayFail(mode) ? 'runAsTests' : 'run'](signal.command, timeoutMs),
    ));
  saveRunLog(context, turn, signal.command, run);
  const problem = mayFail(mode) ? breakdownOf(run) : failureOf(signal, run);
  if (problem) return { crash: await crashOf(context, problem, run) };

  const reading = await readingOf(context, mode, signal, run);
  if (!earlier?.tests || !run.tests) return { reading };
  const before: TestResult[] = JSON.parse(await context.blobs.get(earlier.tests));
  const { mended, regressed, missing } = compareTests(before, run.tests);
  return { reading, tests: { mended: mended.length, lost: regressed.length + missing.length } };
};

export async function readingOf(
  context: StepContext,
  mode: LoopMode,
  signal: Signal,
  run: SignalRun,
): Promise<Reading> {
  const { tests, seconds } = run;
  const metric = signal.metric === undefined ? tests && withStatus(tests, 'passed').length : metricOf(signal, run);
  // A script that counts failures may exit with 0 whatever it finds.
  const countsFailures = mode === 'fix' && !tests && signal.metric && signal.metric !== TIME && !signal.maximize;
  const green = succeeded(run) && withStatus(tests, 'failed').length === 0 && !(countsFailures && (metric ?? 0) > 0);
  return {
    green,
    metric,
    seconds,
    tests: tests && (await context.blobs.put(JSON.stringify(tests))),
    output: green ? undefined : await storeOutput(context, run),
  };
}

/** When the signal is the test suite, the gates have just run it. */
async function suiteRunOf({ workspace }: StepContext, commit: string, signal: Signal): Promise<SignalRun | undefined> {
  if ((await commandsAt(workspace, commit)).test !== signal.command) return undefined;
  const run = (await knownBaseline(workspace, commit))?.test;
  // One that was remembered from an earlier run has lost its output.
  return run?.output ? run : undefined;
}
