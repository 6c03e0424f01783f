import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { runCommand, runSetup, runSuite, type Site, succeeded } from '../../evidence/measurement.ts';
import type { TestRun } from '../../evidence/runners/run-tests.ts';
import { GENEROUS_MS } from '../../evidence/time-limit.ts';
import type { Signal } from '../../model/loop.ts';
import { metricIn, TIME } from '../../model/loop-signal.ts';
import type { Crash } from '../../model/loop-steps.ts';
import { abridge, fenced } from '../../model/text.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { commandsAt } from '../../workspace/commands.ts';
import type { ProcessResult } from '../../workspace/process.ts';
import { evidenceContext, type StepContext } from '../context.ts';

const TIMES_NORMAL = 5;
const FLOOR_MS = 10_000;
const SHOWN_CHARACTERS = 6000;

export type SignalRun = ProcessResult & Partial<Pick<TestRun, 'tests' | 'cannotStart'>> & { setupFailed?: boolean };

/** A clean checkout that is set up and built, so that only the signal itself is timed. */
export interface Bench {
  checkout: Checkout;
  built: boolean;
  run(command: string, timeoutMs: number): Promise<SignalRun>;
  /** The same, finding out what each test did. The hooks for that would distort a timing. */
  runAsTests(command: string, timeoutMs: number): Promise<SignalRun>;
}

export function withBench<T>(context: StepContext, commit: string, work: (bench: Bench) => Promise<T>): Promise<T> {
  const { workspace, signal } = context;
  return workspace.withCheckout(commit, async (checkout) => {
    const commands = await commandsAt(workspace, commit);
    const site: Site = {
      context: evidenceContext(context),
      checkout,
      commands,
      prefix: 'signal-',
      limit: () => GENEROUS_MS,
    };
    const setup = await runSetup(site);
    if (setup && !succeeded(setup)) {
      const failed = async (): Promise<SignalRun> => ({ ...setup, setupFailed: true });
      return work({ checkout, built: false, run: failed, runAsTests: failed });
    }
    // The signal may not need the build, so a failure is only added to what it prints.
    const build = await runCommand(site, 'build');
    const failure = build && !succeeded(build) ? `\`${commands.build}\` failed first:\n${build.output}\n` : '';
    const noting = (run: SignalRun): SignalRun => ({ ...run, output: failure + run.output });
    return work({
      checkout,
      built: !failure,
      run: (command, timeoutMs) =>
        checkout.exclusively(() => checkout.run(command, { label: 'signal', timeoutMs, signal }), signal).then(noting),
      runAsTests: (command, limit) => runSuite(site, { label: 'tests', command, limit }).then(noting),
    });
  });
}

export function timeoutAfter(normalSeconds: number): number {
  return Math.max(FLOOR_MS, TIMES_NORMAL * normalSeconds * 1000);
}

export function metricOf({ metric }: Signal, run: SignalRun): number | undefined {
  if (metric === undefined) return undefined;
  return metric === TIME ? run.seconds : metricIn(stripVTControlCharacters(run.output), metric);
}

/** Why a run says nothing of the code, even for a signal that may fail. */
export function breakdownOf(run: SignalRun): string | undefined {
  if (run.setupFailed) return 'The setup command failed, so the signal did not run.';
  if (run.timedOut) return `The signal timed out, and was ended after ${Math.round(run.seconds)} s.`;
  return undefined;
}

/** Why a run is of no use, for a signal that has to succeed. */
export function failureOf(signal: Signal, run: SignalRun): string | undefined {
  if (!succeeded(run)) return breakdownOf(run) ?? `The signal failed with ${describeExit(run)}.`;
  if (signal.metric === undefined || metricOf(signal, run) !== undefined) return undefined;
  return `The signal printed no number that matches /${signal.metric}/.`;
}

export async function crashOf(context: StepContext, reason: string, run: SignalRun): Promise<Crash> {
  return { reason, output: await storeOutput(context, run) };
}

export function storeOutput({ blobs }: StepContext, run: SignalRun): Promise<string> {
  return blobs.put(fenced(excerptOf(run) || '(nothing)'));
}

export function excerptOf({ output }: SignalRun): string {
  return abridge(stripVTControlCharacters(output).trim(), SHOWN_CHARACTERS);
}

/** The baseline is iteration 0. The `run.log` of the run's own folder is the latest. */
export function saveRunLog(
  { folder, workspace }: StepContext,
  iteration: number,
  command: string,
  run: SignalRun,
): void {
  const text = workspace.redact(
    `$ ${command}\n${run.output}\n[${describeExit(run)} after ${run.seconds.toFixed(3)} s]\n`,
  );
  const file = runLogOf(folder, iteration);
  mkdirSync(dirname(file), { recursive: true });
  for (const path of [file, join(folder, 'run.log')]) writeFileSync(path, text);
}

export function runLogOf(folder: string, iteration: number): string {
  return join(folder, 'iterations', String(iteration), 'run.log');
}

function describeExit({ exitCode, timedOut }: SignalRun): string {
  if (timedOut) return 'a timeout';
  return exitCode === undefined ? 'no exit code' : `exit code ${exitCode}`;
}
