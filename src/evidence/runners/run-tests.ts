import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../workspace/checkout.ts';
import { packageFile } from '../../workspace/folders.ts';
import type { OutputListener, ProcessResult } from '../../workspace/process.ts';
import { collectCoverage, preloadCoverage } from '../coverage/collect.ts';
import type { Coverage } from '../coverage/coverage.ts';
import { type Limit, runWithin } from '../time-limit.ts';
import { whyCannotStart } from './cannot-start.ts';
import { cargo } from './cargo.ts';
import { cucumber } from './cucumber.ts';
import { go } from './go.ts';
import { NODE_RUNNERS } from './node.ts';
import { installHooks, readMatching } from './probe.ts';
import { pytest } from './pytest.ts';
import { readReportFiles } from './report-files.ts';
import type { Probe, Report, ReportedTest, Runner, Unfinished } from './runner.ts';
import { TapRecorder } from './tap.ts';
import { tidyPlace, tidyTest } from './tidy.ts';

const RUNNERS: Runner[] = [...NODE_RUNNERS, cucumber, pytest, go, cargo];

export interface TestRequest {
  command: string;
  label: string;
  /** Of the test files that the command would run, only these. Paths are from the repository's root. */
  files?: string[];
  coverageOf?: string[];
  timeoutMs: Limit;
  signal?: AbortSignal;
}

export interface TestRun extends ProcessResult {
  /** Those recognised while the command ran. With none, there is only the exit code. */
  runners: string[];
  /** Undefined when nothing reported on each test. A file that failed to load is one failure with an empty name. */
  tests?: ReportedTest[];
  /** Every runner that started finished its report. */
  complete: boolean;
  /** What was running when the command timed out or a runner exited early. */
  unfinished: Unfinished[];
  /** Whether every runner kept to `files`. Otherwise the results may hold other files' too. */
  filtered: boolean;
  /** The line that shows a program to be missing. */
  cannotStart?: string;
  /** `unavailable` says how to turn it on. */
  coverage?: Coverage | { unavailable: string };
}

/** Runs the project's own test command, unchanged, and finds out what each test did. */
export async function runTests(checkout: Checkout, request: TestRequest): Promise<TestRun> {
  const probe = { checkout, command: request.command, folder: mkdtempSync(join(checkout.temp, 'tests-')) };
  try {
    const { command, label, timeoutMs, signal, coverageOf = [] } = request;
    const env = hookInto(probe, request);
    const startedAt = statSync(probe.folder).mtimeMs;
    const tap = new TapRecorder();
    const onOutput: OutputListener = (chunk, stream) => stream === 'stdout' && tap.add(chunk);
    const [result] = await Promise.all([
      runWithin(timeoutMs, checkout, command, { label, env, readable: [packageFile('assets')], signal, onOutput }),
      preloadCoverage(coverageOf),
    ]);

    // A runner that we know may also write XML or TAP, and its tests must count once.
    let reports = readReports(probe);
    if (reports.length === 0) reports = await readReportFiles(checkout, startedAt);
    if (reports.length === 0) reports = await tap.reports();
    const run = { ...result, ...combine(reports, checkout.root) };
    const cannotStart = whyCannotStart(run);
    const coverage = coverageOf.length > 0 && (await collectCoverage(probe, coverageOf));
    return { ...run, ...(cannotStart && { cannotStart }), ...(coverage && { coverage }) };
  } finally {
    rmSync(probe.folder, { recursive: true, force: true });
  }
}

export function oneFileCommand(runner: string): string | undefined {
  return RUNNERS.find(({ name }) => name === runner)?.oneFile;
}

/** Whether asking for some files makes a run of this runner shorter. */
export function canFilter(runner: string): boolean {
  return RUNNERS.some(({ name }) => name === runner);
}

function hookInto(probe: Probe, { files, coverageOf = [] }: TestRequest): NodeJS.ProcessEnv {
  const absolute = (path: string): string => join(probe.checkout.root, path);
  const hooks = [...new Set(RUNNERS.map(({ hook }) => hook))].flatMap((hook) => hook(probe) ?? []);
  return installHooks(probe, hooks, { files: files?.map(absolute), coverageOf: coverageOf.map(absolute) });
}

function readReports(probe: Probe): Report[] {
  return [...readMatching(probe.folder, (name) => name.endsWith('.report'))].flatMap(({ name: file, text }) => {
    const runner = RUNNERS.find(({ name }) => file.startsWith(`${name}.`));
    return runner ? [{ runner: runner.name, ...runner.read(text, probe) }] : [];
  });
}

function combine(reports: Report[], root: string): Omit<TestRun, keyof ProcessResult> {
  const tests = reports.flatMap((report) => report.tests).map((test) => tidyTest(test, root));
  return {
    runners: [...new Set(reports.map(({ runner }) => runner))],
    ...(reports.length > 0 && { tests }),
    complete: reports.every(({ complete }) => complete),
    unfinished: innermost(reports.flatMap(({ unfinished }) => unfinished)).map((place) => tidyPlace(place, root)),
    filtered: reports.length > 0 && reports.every(({ filtered }) => filtered),
  };
}

/** A file is worth naming only when none of its tests can be. */
function innermost(places: Unfinished[]): Unfinished[] {
  const named = new Set(places.filter(({ name }) => name.length > 0).map(({ file }) => file));
  return places.filter(({ file, name }) => name.length > 0 || !named.has(file));
}
