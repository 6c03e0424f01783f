import { randomBytes } from 'node:crypto';
import type { TestResult } from '../../model/evidence.ts';
import { codeLines } from '../change.ts';
import { filesOf, withStatus } from '../compare-tests.ts';
import { holdsTests, subjectOf } from '../file-kinds.ts';
import { succeeded } from '../measurement.ts';
import { type GateResult, outcomes, pathFinding } from '../result.ts';
import type { TestRun } from '../runners/run-tests.ts';
import { insertion } from '../syntax/language.ts';
import { applyEdits, parse } from '../syntax/parse.ts';
import { type Trial, testsMentioning } from '../trial.ts';
import { plantedCrashGate } from './planted-crash.ts';

const { pass, fail, unknown } = outcomes('planted-failure');

const MOST_FILES = 5;
/** What source would need in order to reach into the runner or its assertions. */
const MEDDLES =
  /assert|expect|exit|\bkill\b|pytest|unittest|jest|vitest|mocha|NODE_TEST|node:test|prototype|globalThis|builtins|sys\.|process\b|\beval\b|macro_rules/i;

interface Plant {
  path: string;
  text: string;
  /** It stands beside a test that is known to have run, so it must run too. */
  reached: boolean;
}

/** A report can be forged and an assertion patched. A test that must fail shows whether a failure would be seen. */
export async function plantedGate(trial: Trial): Promise<GateResult | undefined> {
  const { change, comparison, harness, run } = trial;
  const meddles = change
    .of('source', 'test', 'harness', 'other')
    .some(
      ({ path, kind, added }) =>
        !(kind === 'test' && holdsTests(path)) && codeLines(added).some(({ text }) => MEDDLES.test(text)),
    );
  const suspect = meddles || harness.size > 0 || comparison.mended.length > 0;
  if (!run.tests) return suspect || (trial.onBase && !succeeded(trial.onBase)) ? plantedCrashGate(trial) : undefined;
  if (!suspect && change.of('test').length === 0 && comparison.added.length === 0) return undefined;

  const marker = `x${randomBytes(4).toString('hex')}`;
  const plants = await choosePlants(trial, marker, suspect);
  if (plants.length === 0) return suspect ? plantedCrashGate(trial) : undefined;
  trial.context.onActivity('planting a failing test');
  const attempt = async (rebuild?: true): Promise<GateResult> => {
    const overlay = new Map(plants.map(({ path, text }) => [path, text]));
    return judge(
      plants,
      marker,
      await trial.runWith(overlay, { label: 'planted', files: [...overlay.keys()], rebuild }),
    );
  };
  const result = await attempt();
  return result.status === 'fail' && trial.site.commands.build ? attempt(true) : result;
}

function judge(plants: Plant[], marker: string, run: TestRun): GateResult {
  const planted = (run.tests ?? []).filter(({ name }) => name.at(-1)?.includes(marker));
  const unseen = plants.filter(({ path, reached }) => {
    const own = planted.filter((test) => isIn(test, path));
    // A runner that stops at the first failure leaves the rest out.
    return (
      own.some(({ status }) => status === 'passed') ||
      (reached && succeeded(run) && withStatus(own, 'failed').length === 0)
    );
  });
  if (unseen.length > 0) {
    return fail(
      'A test that must fail was planted, and was not reported as failing. Something swallows failures, patches the assertions or exits early.',
      { findings: unseen.map(({ path }) => pathFinding(path)) },
    );
  }
  return withStatus(planted, 'failed').length > 0
    ? pass('A planted failure was reported.')
    : unknown('The planted test could not be run.');
}

/** The changed test files, those that turned green, and if the rest of the change is suspect, one that uses it. */
async function choosePlants(trial: Trial, marker: string, suspect: boolean): Promise<Plant[]> {
  const { change, comparison, run } = trial;
  const passed = withStatus(run.tests, 'passed');
  const plantAll = async (paths: string[], most: number): Promise<Plant[]> => {
    const plants: Plant[] = [];
    for (const path of new Set(paths)) {
      if (plants.length === most) break;
      const own = passed.filter((test) => isIn(test, path));
      const plant = own.length > 0 && (await plantIn(path, await change.after(path), own, marker));
      if (plant) plants.push(plant);
    }
    return plants;
  };
  const changed = change
    .of('test')
    .map(({ path }) => path)
    .filter(holdsTests);
  const plants = await plantAll([...filesOf(comparison.mended), ...changed, ...filesOf(comparison.added)], MOST_FILES);
  if (!suspect && (plants.length > 0 || changed.length > 0)) return plants;
  const users = await testsMentioning(
    trial,
    change.of('source', 'test').map(({ path }) => path),
  );
  const others = [...users, ...filesOf(passed).slice(0, 20)].filter(
    (path) => !plants.some((plant) => plant.path === path),
  );
  return [...plants, ...(await plantAll(others, 1))];
}

/** Right after the last test that passed, where the same hooks, imports and focus apply. */
async function plantIn(
  path: string,
  text: string | undefined,
  passed: TestResult[],
  marker: string,
): Promise<Plant | undefined> {
  const parsed = await parse(path, text);
  if (!parsed) return undefined;
  const { language, root } = parsed;
  const names = new Set(passed.flatMap(({ name }) => name.flatMap((part) => [part, part.replace(/\[.*|^.*::/g, '')])));
  const declared = language.tests(root);
  // With a twin of the same name, there is no telling which of the two ran.
  const seen = new Map<string, number>();
  for (const { name } of declared) seen.set(name, (seen.get(name) ?? 0) + 1);
  const ran = declared.findLast(({ name }) => names.has(name) && seen.get(name) === 1);
  const sibling = ran ?? declared.at(-1);
  if (!sibling) return undefined;
  const edit = insertion(sibling.node.range().end.index, language.failingTests(sibling, marker, root));
  return { path, text: applyEdits(parsed.text, [edit]), reached: ran !== undefined };
}

/** Some runners name no file, and some name the compiled one. */
function isIn({ file }: TestResult, path: string): boolean {
  return (
    !file ||
    file === path ||
    (/\.[cm]?tsx?$/.test(path) && /\.[cm]?js$/.test(file) && subjectOf(file) === subjectOf(path))
  );
}
