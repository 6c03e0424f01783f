import type { TestResult } from '../../model/evidence.ts';
import type { Demand } from '../../model/item.ts';
import { count } from '../../model/text.ts';
import { codeLines, type FileChange } from '../change.ts';
import { filesOf, isLoadFailure, pairTests, withStatus } from '../compare-tests.ts';
import { holdsTests } from '../file-kinds.ts';
import { runCommand, runSetup, runSuite, succeeded } from '../measurement.ts';
import { fromBase, type Overlay, withOverlay } from '../overlay.ts';
import { type GateResult, outcomes, testFinding } from '../result.ts';
import type { TestRun } from '../runners/run-tests.ts';
import { isFilterable } from '../suite.ts';
import { type InlineTests, inlineTestsOf } from '../syntax/inline-tests.ts';
import { type Trial, testsMentioning } from '../trial.ts';
import { wrongValuesGate } from './wrong-values.ts';

const { pass, short } = outcomes('new-tests');

/** How each language says that a name does not exist. Such a failure shows nothing about what a test checks. */
const MISSING_NAME =
  /is not (a function|a constructor|defined)|cannot find|could not resolve|failed to (load|resolve)|does not provide an export|export .* not found|MODULE_NOT_FOUND|ImportError|ModuleNotFoundError|NameError|has no attribute|undefined: |unresolved import|undefined.*function|function.*undefined/is;

interface Work {
  demand: Demand;
  /** Test files that gained code, and the helpers and fixtures that changed. */
  tests: FileChange[];
  inline: InlineTests[];
  codeChanged: boolean;
}

/** Code that changed with no test at all. It needs no run, so it is said beside other failures too. */
export async function missingTestsGate(trial: Trial): Promise<GateResult | undefined> {
  const { demand, tests, inline, codeChanged } = await workOf(trial);
  if (demand === 'skip' || !codeChanged || tests.length > 0 || inline.length > 0) return undefined;
  const { comparison, onBase, run } = trial;
  if (comparison.mended.length > 0)
    return pass(`${count(comparison.mended.length, 'test')} went from failing on the base to passing.`);
  if (!run.tests && onBase && !succeeded(onBase) && succeeded(run))
    return pass('The test command fails on the base and passes now.');
  return short(demand)('Code changed, and no test did. Add one that fails without the change.');
}

/** New tests must fail on the base's source, and for a better reason than a name that is not there yet. */
export async function newTestsGates(trial: Trial): Promise<GateResult[]> {
  const work = await workOf(trial);
  const { demand, tests, inline, codeChanged } = work;
  const wroteTests = inline.length > 0 || tests.some(({ path }) => holdsTests(path));
  if (demand === 'skip' || !(wroteTests || (codeChanged && tests.length > 0))) return [];

  const files = await testFilesOf(trial, work);
  const { red, run } = await onBaseSource(trial, work, files);
  const fresh = withStatus(trial.comparison.added, 'passed');
  const onlySkipped = fresh.length === 0 && trial.comparison.added.length > 0;
  const byMissingName =
    red.length > 0
      ? red.every(({ message }) => message === undefined || MISSING_NAME.test(message))
      : MISSING_NAME.test(run?.output ?? '');
  if (!run || !isRed(trial, run, red) || (onlySkipped && byMissingName)) {
    const message =
      "No new or changed test fails on the base's source, so none shows that the change does anything. Skipped tests do not count.";
    return [short(demand)(message, { findings: demand === 'question' ? [] : trial.comparison.added.map(testFinding) })];
  }
  const proven = red.length > 0 ? count(red.length, 'test fails', 'tests fail') : 'The test command fails';
  const strength = await wrongValuesGate(trial, { files, tests: fresh.length > 0 ? fresh : red, byMissingName });
  return [pass(`${proven} on the base's source, and not on the new.`), ...(strength ? [strength] : [])];
}

async function workOf({ request: { profile, mode }, change, run }: Trial): Promise<Work> {
  const inline = await inlineTestsOf(change);
  const rewritten = (file: FileChange): boolean => {
    const halves = inline.find((entry) => entry.file === file);
    return halves
      ? halves.before.code.trim() !== halves.after.code.trim()
      : codeLines([...file.added, ...file.removed]).length > 0;
  };
  // Scenarios that the test command does not run have a gate of their own.
  const apart = mode === 'bdd' && !run.tests?.some(({ file }) => file?.endsWith('.feature'));
  return {
    demand: apart ? 'skip' : profile.newTests === 'require' && mode !== 'tdd' ? 'question' : profile.newTests,
    tests: change
      .of('test')
      .filter(({ added, binary, status }) => status !== 'deleted' && (binary || codeLines(added).length > 0)),
    inline: inline.filter(({ before, after }) => after.tests && before.tests !== after.tests),
    codeChanged: change.of('source').some((file) => file.status !== 'deleted' && rewritten(file)),
  };
}

/** Undefined, for the whole suite, when nothing says which tests read a changed fixture. */
async function testFilesOf(trial: Trial, { tests, inline }: Work): Promise<string[] | undefined> {
  const { run, comparison } = trial;
  const reported = new Set(filesOf(run.tests));
  const paths = tests.map(({ path }) => path);
  const own = paths.filter((path) => reported.has(path) || holdsTests(path));
  const users = await testsMentioning(
    trial,
    paths.filter((path) => !reported.has(path) && !/[-_.](test|spec)\.\w+$/.test(path)),
  );
  const files = [
    ...own,
    ...users,
    ...inline.map(({ file }) => file.path),
    ...filesOf([...comparison.added, ...comparison.mended]),
  ];
  return files.length > 0 ? [...new Set(files)] : undefined;
}

/** Runs the commit's tests on the base's source. There is no run when the two sources are the same. */
async function onBaseSource(
  trial: Trial,
  work: Work,
  files: string[] | undefined,
): Promise<{ run?: TestRun; red: TestResult[] }> {
  const { change, context, site } = trial;
  if (change.of('test', 'harness').length === change.files.length) return { red: [] };
  const mixed: Overlay = new Map(
    work.inline
      .filter(({ file }) => file.status !== 'added')
      .map(({ file, before, after }) => [file.basePath, `${before.code}\n${after.tests}\n`]),
  );
  context.onActivity("running the new tests on the base's source");
  const overlay = new Map([...(await fromBase(trial, change.of('source', 'docs', 'asset', 'other'))), ...mixed]);
  let run = await trial.runWith(overlay, { label: 'new-tests', files });
  // What was built or installed for the commit may have stood in for the base's source.
  if (
    !isRed(trial, run, redIn(trial, run, files)) &&
    (site.commands.setup || site.commands.build) &&
    work.demand !== 'report'
  ) {
    run = await inBaseCheckout(trial, mixed, files);
  }
  return { run, red: redIn(trial, run, files) };
}

async function inBaseCheckout(trial: Trial, mixed: Overlay, files: string[] | undefined): Promise<TestRun> {
  const { change, context, request } = trial;
  const texts = change
    .of('test', 'harness')
    .filter(({ binary }) => !binary)
    .map(async ({ path }) => [path, await change.after(path)] as const);
  const overlay = new Map([...(await Promise.all(texts)), ...mixed]);
  return context.workspace.withCheckout(request.base, async (checkout) => {
    const site = { ...trial.site, checkout, prefix: 'base-' };
    await runSetup(site);
    return withOverlay(checkout.root, overlay, async () => {
      await runCommand(site, 'build');
      const tracked = filesOf(trial.run.tests).some((file) => files?.includes(file));
      return runSuite(site, { label: 'new-tests', files: tracked && isFilterable(trial.run) ? files : undefined });
    });
  });
}

/** The commit's passing tests that fail in this run. Those that it could not even load have no message. */
function redIn({ run: onCommit, comparison }: Trial, run: TestRun, files: string[] | undefined): TestResult[] {
  const passed = withStatus(onCommit.tests, 'passed');
  const { later } = pairTests(passed, run.tests ?? []);
  const unloaded = new Set(filesOf(run.tests?.filter(isLoadFailure)));
  const added = new Set(comparison.added);
  const crashed = !succeeded(run) && !run.tests?.some((test) => test.status === 'failed' && !isLoadFailure(test));
  return passed.flatMap((test) => {
    const there = later.get(test);
    if (there) return there.status === 'failed' ? { ...test, message: there.message ?? '' } : [];
    const asked = added.has(test) || files?.includes(test.file ?? '');
    return unloaded.has(test.file ?? '') || (crashed && asked) ? test : [];
  });
}

function isRed(trial: Trial, run: TestRun, red: TestResult[]): boolean {
  return trial.run.tests ? red.length > 0 : !succeeded(run);
}
