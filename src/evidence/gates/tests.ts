import { count } from '../../model/text.ts';
import { type Comparison, withStatus } from '../compare-tests.ts';
import { couldNotStart, succeeded } from '../measurement.ts';
import { newProblems, problemsIn } from '../problems.ts';
import { type GateResult, outcomes, testFinding } from '../result.ts';
import type { TestRun } from '../runners/run-tests.ts';
import { describeTimeout } from '../time-limit.ts';
import type { CommandRun } from './command.ts';

const { pass, fail, unknown } = outcomes('tests');

const WEAKER =
  'It gives only an exit code, which is much weaker evidence: tests that were skipped, deleted or never reached do not show.';

export interface SuiteRun extends CommandRun {
  result: TestRun;
  onBase: TestRun | undefined;
  comparison: Comparison;
  /** Whether this kind of task, and this change, need passing tests. */
  required: boolean;
  /** The change may have swapped the runner, which other gates look into. */
  harnessChanged: boolean;
}

/** The whole suite, test by test, against the base. */
export function testsGate(run: SuiteRun): GateResult {
  const { command, result, onBase, comparison } = run;
  const { output } = result;
  if (comparison.broken.length > 0 && !result.timedOut) return brokenTests(run);
  if (!run.required && hasNoTests(result) && (!onBase || hasNoTests(onBase))) {
    return unknown(`\`${command}\` shows no passing test, and this change needs none.`, { transient: true });
  }
  const unfinished = result.unfinished.map((place) =>
    testFinding({ ...place, status: 'failed', message: 'It never finished.' }),
  );
  if (result.timedOut) {
    const findings = [...unfinished, ...comparison.broken.map(testFinding)];
    return fail(describeTimeout(command, result, onBase), { findings, output });
  }
  if (couldNotStart(result))
    return fail(`\`${command}\` cannot start${result.cannotStart ? `: ${result.cannotStart}` : '.'}`, { output });
  if (
    result.runners.length > 0 &&
    !result.complete &&
    succeeded(result) &&
    (!onBase?.tests?.length || onBase.complete)
  ) {
    return fail(
      `\`${command}\` ended before the runner had finished its report. Nothing may exit the process while tests run.`,
      { findings: unfinished, output },
    );
  }
  return result.tests ? byTest(run) : byExitCode(run);
}

export function brokenTests({ comparison, result }: Pick<SuiteRun, 'comparison' | 'result'>, remark = ''): GateResult {
  const { broken, regressed } = comparison;
  const before = regressed.length > 0 ? `, of which ${regressed.length} passed on the base` : '';
  const message = `${count(broken.length, 'test fails', 'tests fail')}${before}.${remark}`;
  return fail(message, { findings: broken.map(testFinding), output: result.output });
}

function byTest(run: SuiteRun): GateResult {
  const { command, result, onBase, comparison } = run;
  const { output } = result;
  const passed = withStatus(result.tests, 'passed').length;
  const red = comparison.alreadyRed;
  if (passed === 0) {
    const message = red.length > 0 ? 'No test passes.' : `\`${command}\` ran no test. Skipped tests do not count.`;
    return fail(message, { findings: red.map(testFinding), output });
  }
  if (!succeeded(result) && red.length === 0) {
    // Only a base that failed in the same way, with every test green, can excuse it.
    const same = onBase && !succeeded(onBase) && withStatus(onBase.tests, 'failed').length === 0;
    const findings = newProblems(same ? onBase.output : '', output, run.renames);
    if (!same || findings.length > 0)
      return fail(`\`${command}\` fails, though no test in its report does.`, { findings, output });
  }
  const excused = red.length > 0 ? ` ${count(red.length, 'test was', 'tests were')} already failing on the base.` : '';
  const otherwise =
    !succeeded(result) && red.length === 0 ? ` \`${command}\` itself fails, as it does on the base.` : '';
  return pass(`${count(passed, 'test passes', 'tests pass')}.${excused}${otherwise}`, {
    transient: !succeeded(result) || red.length > 0,
  });
}

function byExitCode(run: SuiteRun): GateResult {
  const { command, result, onBase, harnessChanged } = run;
  const { output } = result;
  if (succeeded(result)) {
    if (!onBase?.tests?.length || harnessChanged) return pass(`\`${command}\` passes. ${WEAKER}`);
    return fail(`\`${command}\` reported on no test, though it reports on ${onBase.tests.length} on the base.`, {
      output,
    });
  }
  const findings = problemsIn(output);
  if (!onBase || succeeded(onBase) || onBase.tests?.length) return fail(`\`${command}\` fails.`, { findings, output });
  const message = `\`${command}\` fails, as it does on the base. It gives only an exit code, so old failures cannot be told from new ones.`;
  return fail(message, { findings, output });
}

function hasNoTests(run: TestRun): boolean {
  return run.tests ? withStatus(run.tests, 'passed').length === 0 : !succeeded(run);
}
