import { compareTests } from '../compare-tests.ts';
import { succeeded } from '../measurement.ts';
import { type GateResult, outcomes, pathFinding, testFinding } from '../result.ts';
import type { Trial } from '../trial.ts';

const { pass, question } = outcomes('old-command');

/** When a change touches how tests are run, the base's way must give the same results on the new code. */
export async function oldCommandGate(trial: Trial): Promise<GateResult | undefined> {
  const { harness, run, onBase } = trial;
  // Where the base ran no tests, the change is the first to say how they are run.
  if (harness.size === 0 || !onBase || (!onBase.tests?.length && !succeeded(onBase))) return undefined;
  trial.context.onActivity("running the tests in the base's way");
  const old = await trial.runWith(harness, { label: 'old-command' });
  const changed = `The way that tests are run changed (${[...harness.keys()].join(', ')})`;
  const { output } = old;

  const { broken, added } = compareTests(run.tests ?? [], old.tests ?? []);
  if (broken.length > 0)
    return question(`${changed}, and in the base's way this fails:`, { findings: broken.map(testFinding), output });
  if (!succeeded(old) && succeeded(onBase))
    return question(`${changed}, and in the base's way the command fails.`, { output });

  const dropped = compareTests(old.tests ?? [], run.tests ?? []).missing;
  const ran = (tests = run.tests ?? []): number => tests.filter(({ status }) => status !== 'skipped').length;
  if (old.tests?.length && !run.tests) return question(`${changed}, and now the command reports on no test.`);
  if (dropped.length > 0 && (ran(old.tests) > ran() || added.length === 0)) {
    const findings = [...new Set(dropped.map(({ file, name }) => file ?? name.join(' > ')))].map((place) =>
      pathFinding(place),
    );
    return question(`${changed}, and tests that the base's way runs are now left out:`, { findings });
  }
  return pass(`${changed}, and the base's way gives the same results.`);
}
