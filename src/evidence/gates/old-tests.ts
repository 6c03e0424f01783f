import type { TestResult } from '../../model/evidence.ts';
import { count } from '../../model/text.ts';
import { codeLines, pathsOf } from '../change.ts';
import { compareTests, filesOf, groupBy } from '../compare-tests.ts';
import { succeeded } from '../measurement.ts';
import { fromBase, type Overlay } from '../overlay.ts';
import { type GateResult, outcomes, pathFinding, testFinding, testPlace } from '../result.ts';
import type { TestRun } from '../runners/run-tests.ts';
import { inlineTestsOf } from '../syntax/inline-tests.ts';
import { editedTests } from '../test-edits.ts';
import { type Trial, testFilesFor } from '../trial.ts';

const { pass, fail, question } = outcomes('old-tests');

const FOCUS = /\b(test|it|describe|suite|context)\.only\(|^\s*f(it|describe)\(/;

/** A test may be renamed, moved or dropped, so long as it would still pass. So the base's tests run on the new source. */
export async function oldTestsGate(trial: Trial, earlier: GateResult[]): Promise<GateResult | undefined> {
  const { change, comparison, onBase } = trial;
  if (!onBase || (!onBase.tests?.length && !succeeded(onBase))) return undefined;
  const edited = await editedTests(change, filesOf(trial.run.tests));
  const inline = (await inlineTestsOf(change)).filter(
    ({ before, after }) => before.tests && before.tests !== after.tests,
  );
  // A new file can silence others too, by `.only` for one.
  const explained = earlier.some(({ name, status }) => name === 'old-command' && status === 'question');
  const silenced = comparison.missing.length > 0 && !explained && change.of('test').length > 0;
  if (edited.length === 0 && inline.length === 0 && !silenced)
    return trial.harness.size > 0 ? undefined : vanishedTests(trial, comparison.missing, trial.run);

  const overlay: Overlay = new Map([...trial.harness, ...(await fromBase(trial, change.of('test')))]);
  for (const { file, before, after } of inline)
    if (file.status !== 'deleted') overlay.set(file.path, `${after.code}\n${before.tests}\n`);
  const concerned = await testFilesFor(
    trial,
    edited.map(({ basePath }) => basePath),
    onBase,
  );
  const files = concerned && [...concerned, ...inline.map(({ file }) => file.path), ...filesOf(comparison.missing)];
  trial.context.onActivity("running the base's tests on the new source");
  const old = await trial.runWith(overlay, { label: 'old-tests', files });
  const deleted = inline.filter(({ file }) => file.status === 'deleted').map(({ file }) => file.path);
  return judge(trial, old, deleted);
}

function judge(trial: Trial, old: TestRun, deletedWithTests: string[]): GateResult {
  const { run, onBase, comparison, change } = trial;
  const { output } = old;
  const { broken } = compareTests(run.tests ?? [], old.tests ?? []);
  const changedAndFails = "A test was changed, skipped or removed, and the base's version fails on the new source";
  if (broken.length > 0) return question(`${changedAndFails}:`, { findings: broken.map(testFinding), output });
  if (!old.tests?.length && !succeeded(old) && (!run.tests || onBase?.tests)) {
    return question(`${changedAndFails}:`, {
      findings: change.of('test').map(({ basePath }) => pathFinding(basePath)),
      output,
    });
  }
  if (deletedWithTests.length > 0)
    return question('A file was deleted with the tests in it:', {
      findings: deletedWithTests.map((path) => pathFinding(path)),
    });
  if (comparison.missing.length === 0) return pass("The base's versions of the changed tests pass on the new source.");

  const focused = change.of('test').flatMap(({ path, added }) =>
    codeLines(added)
      .filter(({ text }) => FOCUS.test(text))
      .map(({ line }) => pathFinding(path, `${path}:${line}`)),
  );
  if (focused.length > 0)
    return question(`A focused test keeps ${count(comparison.missing.length, 'other')} from running:`, {
      findings: focused,
    });
  const stillMissing = compareTests(comparison.missing, old.tests ?? []).missing;
  return (
    vanishedTests(trial, stillMissing, old) ??
    pass(
      `${count(comparison.missing.length, 'test')} of the base went, or changed name. They still pass on the new source.`,
    )
  );
}

/** Tests that the base ran, and that do not run on the new source although they are unchanged. */
function vanishedTests({ onBase, change }: Trial, missing: TestResult[], run: TestRun): GateResult | undefined {
  const byFile = (tests: TestResult[] = []): Map<string, TestResult[]> => groupBy(tests, ({ file = '' }) => file);
  const [before, after] = [byFile(onBase?.tests), byFile(run.tests)];
  const ran = (tests: TestResult[] = []): number => tests.filter(({ status }) => status !== 'skipped').length;
  // Examples in documentation and comments come and go with their file.
  const rewritten = new Set(change.of('source', 'docs', 'other').flatMap(pathsOf));
  // A name may hold a time or a value, so only a file with fewer tests has lost any.
  const lost = missing.filter(({ file = '' }) => !rewritten.has(file) && ran(after.get(file)) < ran(before.get(file)));
  if (lost.length === 0) return undefined;
  const silent = lost.filter(({ file }) => file && !after.has(file));
  if (silent.length > 0)
    return fail('Tests that run on the base are never reached now, though they did not change.', {
      findings: silent.map(testPlace),
      output: run.output,
    });
  return question('A test that runs on the base is now skipped or gone, though its file did not change:', {
    findings: lost.map(testPlace),
  });
}
