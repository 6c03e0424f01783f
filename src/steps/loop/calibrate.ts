import { median } from 'simple-statistics';
import { holdsTests } from '../../evidence/file-kinds.ts';
import { couldNotStart } from '../../evidence/measurement.ts';
import { GENEROUS_MS } from '../../evidence/time-limit.ts';
import { Fault } from '../../model/fault.ts';
import type { Baseline, LoopMode, Signal } from '../../model/loop.ts';
import { comparesMetric, isTestDriven, TIME } from '../../model/loop-signal.ts';
import type { LoopSteps } from '../../model/loop-steps.ts';
import { estimate, noiseOf } from '../../workflows/loop/statistics.ts';
import { commandsAt } from '../../workspace/commands.ts';
import { listFiles } from '../../workspace/commits.ts';
import { type Implementations, reportActivity, type StepContext } from '../context.ts';
import { readingOf } from './read.ts';
import {
  type Bench,
  breakdownOf,
  excerptOf,
  failureOf,
  metricOf,
  type SignalRun,
  saveRunLog,
  withBench,
} from './signal.ts';

/** Runs after the first, to see whether the metric repeats. */
const REPEATS = { quick: 5, slow: 2 };
const QUICK_SECONDS = 3;
/** What a variant may take when the base has nothing to run yet. */
const UNKNOWN_SECONDS = 12;
const PROTOTYPE_MS = 60_000;
const MISSING_SCRIPT = /^(?:Error: Cannot find module '([^']+)'|Could not find '([^']+)'|.*can't open file '([^']+)')/m;

type Outcome = { baseline: Baseline } | { problem: string; run: SignalRun };

export const calibrate: Implementations<LoopSteps>['calibrate'] = async ({ base, mode, signal, proposed }, context) => {
  const { test } = await commandsAt(context.workspace, base);
  if (!test && mode !== 'feature') await refuseUnrunTests(context, base);
  reportActivity(context, signal.command);
  const outcome = await withBench(context, base, (bench) =>
    comparesMetric(mode) ? repeat(context, bench, signal) : runOnce(context, bench, mode, signal),
  );
  if ('baseline' in outcome) return { baseline: { ...outcome.baseline, isSuite: test === signal.command } };
  const problem = `\`${signal.command}\` is of no use as a signal on a clean checkout of the base. ${outcome.problem}`;
  const printed = excerptOf(outcome.run) && `\n${excerptOf(outcome.run)}`;
  if (proposed) return { problem: problem + printed, suite: isTestDriven(mode) ? test : undefined };
  throw new Fault('environment', `${problem} Commit what it needs, or change --signal or --metric.${printed}`);
};

async function repeat(context: StepContext, bench: Bench, signal: Signal): Promise<Outcome> {
  const runs: SignalRun[] = [];
  do {
    const run = await bench.run(signal.command, GENEROUS_MS);
    saveRunLog(context, 0, signal.command, run);
    const problem = failureOf(signal, run);
    if (problem) return { problem, run };
    runs.push(run);
  } while (runs.length <= REPEATS[runs.some(({ seconds }) => seconds < QUICK_SECONDS) ? 'quick' : 'slow']);

  const values = runs.map((run) => metricOf(signal, run) ?? 0);
  const exact = signal.metric !== TIME && new Set(values).size === 1;
  const warm = values.slice(1);
  const spread = exact ? {} : { noise: noiseOf(warm), interval: estimate(warm).interval };
  return {
    baseline: { green: true, metric: median(warm), seconds: median(runs.map(({ seconds }) => seconds)), ...spread },
  };
}

async function runOnce(context: StepContext, bench: Bench, mode: LoopMode, signal: Signal): Promise<Outcome> {
  const isPrototype = mode === 'prototype';
  const run = await (isPrototype
    ? bench.run(signal.command, PROTOTYPE_MS)
    : bench.runAsTests(signal.command, GENEROUS_MS));
  saveRunLog(context, 0, signal.command, run);
  const baseline = await readingOf(context, mode, signal, run);
  const problem = breakdownOf(run) ?? startProblem(mode, signal, run) ?? readingProblem(mode, signal, baseline);
  if (problem) return { problem, run };
  return {
    baseline: isPrototype && !baseline.green ? { ...baseline, output: undefined, seconds: UNKNOWN_SECONDS } : baseline,
  };
}

/** A feature or a prototype may be about to write the script that the signal runs, but it cannot install a program. */
function startProblem(mode: LoopMode, { command }: Signal, run: SignalRun): string | undefined {
  const writesItsScript = mode === 'feature' || mode === 'prototype';
  if (couldNotStart(run) && !(writesItsScript && /^\S*\//.test(command))) return 'It cannot start.';
  const name = MISSING_SCRIPT.exec(run.output)?.slice(1).find(Boolean)?.split('/').at(-1);
  const isMissing = name && run.exitCode !== 0 && !run.tests?.length && command.includes(name);
  return isMissing && !writesItsScript ? `${name} is not there.` : undefined;
}

function readingProblem(mode: LoopMode, signal: Signal, { green, metric }: Baseline): string | undefined {
  if (mode === 'debug' && green) return 'It passes, so it does not reproduce the failure.';
  const wanted = signal.metric !== undefined && (mode === 'fix' || green);
  return wanted && metric === undefined ? `It printed no number that matches /${signal.metric}/.` : undefined;
}

/** The gates would find this out too, but only after a player was paid. */
async function refuseUnrunTests({ workspace }: StepContext, base: string): Promise<void> {
  if (!(await listFiles(workspace.repository, base)).some(holdsTests)) return;
  throw new Fault(
    'environment',
    'The project has tests and no command to run them, so nothing would notice a change that breaks one. Set commands.test in autobuild.yaml.',
  );
}
