import { basename, relative } from 'node:path';
import type { TestResult } from '../../model/evidence.ts';
import { count } from '../../model/text.ts';
import { configuredPath } from '../../workspace/folders.ts';
import { trackedHiddenTests } from '../../workspace/hidden-tests.ts';
import { stampsOf } from '../cache.ts';
import { compareTests, withStatus } from '../compare-tests.ts';
import { isTestName } from '../file-kinds.ts';
import { runCommand, runSetup, runSuite, succeeded } from '../measurement.ts';
import { type GateResult, outcomes, pathFinding, testFinding } from '../result.ts';
import type { TestRun } from '../runners/run-tests.ts';
import { isFilterable } from '../suite.ts';
import { GENEROUS_MS } from '../time-limit.ts';
import type { Trial } from '../trial.ts';

const { pass, fail } = outcomes('hidden-tests');

/** They run in a checkout of their own, and only names leave it: a message or any output could quote them. */
export async function hiddenTestsGate(trial: Trial): Promise<GateResult | undefined> {
  const { workspace, onActivity } = trial.context;
  if (!workspace.settings.hiddenTests) return undefined;
  const paths = await hiddenPaths(trial, configuredPath(workspace.repository.root, workspace.settings.hiddenTests));

  onActivity('running the hidden tests');
  const run = await workspace.withCheckout(
    trial.request.commit,
    async (checkout) => {
      const site = { ...trial.site, checkout, prefix: 'hidden-' };
      await runSetup(site);
      await runCommand(site, 'build');
      // The base's figure says nothing about how long they take.
      const limit = Math.min(GENEROUS_MS, (await site.limit('test')) + 60_000 * paths.length);
      const narrow = isFilterable(trial.run) && !site.commands.build;
      return runSuite(site, { label: 'test', files: narrow ? paths : undefined, limit });
    },
    { hiddenTests: true },
  );
  return judge(trial, paths, run);
}

/** Where they lie in the checkout. */
async function hiddenPaths({ context: { workspace }, request }: Trial, source: string): Promise<string[]> {
  const from = (await trackedHiddenTests(workspace, request.commit)) ? workspace.repository.root : source;
  return stampsOf(source).map(([path]) => relative(from, path) || basename(path));
}

function judge({ run: visible }: Trial, paths: string[], run: TestRun): GateResult {
  if (run.timedOut) return fail('They timed out.');
  if (!run.tests)
    return succeeded(run) && !visible.tests
      ? pass('The test command passes with them in place.')
      : fail('The test command fails with them in place.');

  const unknownBefore = new Set(compareTests(visible.tests ?? [], run.tests).added);
  const hidden = run.tests.filter((test) => paths.includes(test.file ?? '') || unknownBefore.has(test));
  const failed = withStatus(hidden, 'failed');
  const nameOnly = ({ name, file, status }: TestResult): TestResult => ({ name, file, status });
  if (failed.length > 0) {
    return fail(
      `${count(failed.length, 'hidden test fails', 'hidden tests fail')}. Only names are shown: work from the task.`,
      {
        findings: failed.map(nameOnly).map(testFinding),
      },
    );
  }
  const passed = withStatus(hidden, 'passed');
  const byFile = passed.some(({ file = '' }) => paths.includes(file));
  const idle = paths.filter((path) => isTestName(path) && !hidden.some(({ file }) => file === path));
  if (passed.length === 0 || !run.complete || (byFile && idle.length > 0)) {
    return fail('The test command did not run all of them.', { findings: idle.map((path) => pathFinding(path)) });
  }
  return pass(`${count(passed.length, 'hidden test passes', 'hidden tests pass')}.`);
}
