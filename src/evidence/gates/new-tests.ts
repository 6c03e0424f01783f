import type { Demand } from '../../model/item.ts';
import { count } from '../../model/text.ts';
import { runOnBaseSource } from '../base-source.ts';
import { codeLines, type FileChange } from '../change.ts';
import { filesOf, withStatus } from '../compare-tests.ts';
import { holdsTests, isTestName, subjectOf } from '../file-kinds.ts';
import { succeeded } from '../measurement.ts';
import { type GateResult, outcomes, pathFinding, testPlace } from '../result.ts';
import { type InlineTests, inlineTestsOf } from '../syntax/inline-tests.ts';
import { type Trial, testFilesFor } from '../trial.ts';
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

  const { added, mended } = trial.comparison;
  const concerned = await testFilesFor(
    trial,
    tests.map(({ path }) => path),
    trial.run,
  );
  const files = concerned && [...concerned, ...inline.map(({ file }) => file.path), ...filesOf([...added, ...mended])];
  const { fails, red, output } = await runOnBaseSource(trial, { files, inline, confirm: demand !== 'report' });
  const fresh = withStatus(added, 'passed');
  const byMissingName =
    red.length > 0
      ? red.every(({ message }) => message === undefined || MISSING_NAME.test(message))
      : MISSING_NAME.test(output);
  // An import for a skipped test is enough to fail the old tests in its file.
  if (!fails || (byMissingName && fresh.length === 0 && added.length > 0)) return [provesNothing(trial, work)];

  const proven = red.length > 0 ? count(red.length, 'test fails', 'tests fail') : 'The test command fails';
  const strength = await wrongValuesGate(trial, { files, tests: fresh.length > 0 ? fresh : red, byMissingName });
  return [pass(`${proven} on the base's source, and not on the new.`), ...(strength ? [strength] : [])];
}

function provesNothing({ run, comparison }: Trial, { demand, tests }: Work): GateResult {
  const reported = filesOf(run.tests);
  const unreported = tests.filter(
    ({ path }) => isTestName(path) && !reported.some((file) => subjectOf(file) === subjectOf(path)),
  );
  if (reported.length > 0 && tests.length > 0 && unreported.length === tests.length && comparison.added.length === 0) {
    return short(demand)('The test command does not run the new tests.', {
      findings: unreported.map(({ path }) => pathFinding(path)),
    });
  }
  const message =
    "No new or changed test fails on the base's source, so none shows that the change does anything. Skipped tests do not count.";
  // One question is enough for the coach.
  return short(demand)(message, { findings: demand === 'question' ? [] : comparison.added.map(testPlace) });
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
