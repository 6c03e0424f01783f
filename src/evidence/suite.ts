import { dirname } from 'node:path';
import type { TestResult } from '../model/evidence.ts';
import { count } from '../model/text.ts';
import type { BaseWatch } from './base-watch.ts';
import { newCode, readAhead, renamesOf } from './change.ts';
import type { Check } from './check.ts';
import { type Comparison, compareTests, filesOf, withStatus } from './compare-tests.ts';
import { holdsTests } from './file-kinds.ts';
import { couldNotStart, runSuite, type Site, succeeded } from './measurement.ts';
import { testPlace } from './result.ts';
import { canFilter, type TestRun } from './runners/run-tests.ts';

/** From here on, it pays to try the likeliest failures first. */
const SLOW_SECONDS = 8;

export interface SuiteOutcome {
  run: TestRun;
  /** Only some files ran, and they failed. */
  stoppedEarly?: boolean;
  /** Says what failed once and then passed. */
  flaky?: string;
}

interface Attempt {
  run: TestRun;
  instrumented: boolean;
}

/** Runs the commit's tests: the likeliest failures first when the suite is slow, and twice when chance may be to blame. */
export async function runCommitSuite(check: Check, site: Site, base: BaseWatch): Promise<SuiteOutcome> {
  const early = await earlyFailure(check, site, base.known()?.test);
  if (early) return { run: early, stoppedEarly: true };

  check.context.onActivity('running the tests');
  const wanted = check.request.profile.coverage === 'skip' ? [] : newCode(check.change).map(({ path }) => path);
  const [run] = await Promise.all([
    runSuite(site, { label: 'test', coverageOf: wanted.length > 0 ? wanted : undefined }),
    readAhead(check.change),
  ]);
  return secondLook(check, site, { run, instrumented: wanted.length > 0 }, (await base.measured()).test);
}

export function isFilterable(run: TestRun | undefined): boolean {
  return Boolean(run?.tests && run.runners.length > 0 && run.runners.every(canFilter));
}

async function earlyFailure(check: Check, site: Site, onBase: TestRun | undefined): Promise<TestRun | undefined> {
  if (!onBase?.tests || onBase.seconds < SLOW_SECONDS || !isFilterable(onBase)) return undefined;
  const files = await likeliestFailures(check, onBase.tests);
  // Go runs whole packages.
  const unitsOf = (paths: string[]): Set<string> =>
    new Set(paths.map((path) => (path.endsWith('.go') ? dirname(path) : path)));
  const [known, chosen] = [unitsOf(filesOf(onBase.tests)), unitsOf(files)];
  if (chosen.size === 0 || [...chosen].filter((unit) => known.has(unit)).length * 2 > known.size) return undefined;

  check.context.onActivity(`running ${count(files.length, 'test file')} first`);
  const attempt = async (label: string): Promise<{ run: TestRun; sure: boolean; chance: boolean }> => {
    const run = await runSuite(site, { label, files });
    const { broken, regressed } = compareTests(onBase.tests ?? [], run.tests ?? [], renamesOf(check.change));
    // A file may need what another file sets up, and then nothing in it works alone.
    const worksAlone =
      withStatus(run.tests, 'passed').length > 0 ||
      broken.some(({ message = '' }) => /assert|expect|syntax/i.test(message));
    return { run, sure: broken.length > 0 && worksAlone, chance: regressed.length === broken.length };
  };
  const first = await attempt('test-first');
  const last = first.sure && first.chance ? await attempt('test-first-again') : first;
  return last.sure ? last.run : undefined;
}

async function likeliestFailures({ context, request, change }: Check, onBase: TestResult[]): Promise<string[]> {
  const results = request.previous?.tests?.failed ? request.previous.tests.results : undefined;
  const previous: TestResult[] = results ? JSON.parse(await context.blobs.get(results)) : [];
  const lastFailed = filesOf(compareTests(onBase, previous).broken);
  const changed = change
    .of('test')
    .map(({ path }) => path)
    .filter(holdsTests);
  const candidates = [...new Set([...lastFailed, ...changed])];
  const texts = await Promise.all(candidates.map(change.after));
  return candidates.filter((_, index) => texts[index] !== undefined);
}

/** A failure counts once it is seen without coverage, which upsets some suites. What passed on the base gets one more chance. */
async function secondLook(
  check: Check,
  site: Site,
  first: Attempt,
  onBase: TestRun | undefined,
): Promise<SuiteOutcome> {
  const { run, instrumented } = first;
  const compare = ({ tests = [] }: TestRun): Comparison =>
    compareTests(onBase?.tests ?? [], tests, renamesOf(check.change));
  if (!deservesRerun(first, compare(run), onBase)) return { run };
  const { broken } = compare(run);

  check.context.onActivity('running the failed tests again');
  let whole: TestRun | undefined;
  if (broken.length > 0 && !run.timedOut && isFilterable(run) && broken.every(({ file }) => file)) {
    const files = filesOf(broken);
    const alone = await runSuite(site, { label: 'test-failed-again', files });
    if (!alone.filtered) whole = alone;
    const others = (run.tests ?? []).filter(({ file = '' }) => !files.includes(file));
    const tests = [...others, ...(alone.tests ?? []).filter(({ file = '' }) => files.includes(file))];
    if (compareTests(broken, tests).alreadyRed.length > 0) return { run: { ...run, tests, output: alone.output } };
  }
  // Passing alone is not enough: one file may be spoiling another's state.
  const again = whole ?? (await runSuite(site, { label: 'test-again' }));
  const reran = compareTests(broken, again.tests ?? []).missing.length === 0;
  if (!reran || again.timedOut || compare(again).broken.length > 0 || (broken.length === 0 && !succeeded(again))) {
    return { run: instrumented && reran ? again : run };
  }
  const names = broken.slice(0, 5).map((test) => testPlace(test).text);
  const cause = instrumented ? 'Flaky, or upset by measuring coverage' : 'Flaky';
  const coverage = instrumented
    ? { unavailable: 'The tests failed while it was on, and passed without it.' }
    : undefined;
  return {
    run: { ...again, coverage },
    flaky: `${cause}, failing once and then passing: ${names.join('; ') || `\`${site.commands.test}\``}.`,
  };
}

function deservesRerun(
  { run, instrumented }: Attempt,
  { broken, regressed, alreadyRed }: Comparison,
  onBase: TestRun | undefined,
): boolean {
  if (couldNotStart(run)) return false;
  // Coverage cannot take a quick suite past the floor of the time limit.
  if (run.timedOut) return instrumented && (onBase?.seconds ?? 0) >= SLOW_SECONDS / 2;
  if (broken.length > 0) return instrumented || regressed.length === broken.length;
  return !succeeded(run) && alreadyRed.length === 0 && (instrumented || (onBase !== undefined && succeeded(onBase)));
}
