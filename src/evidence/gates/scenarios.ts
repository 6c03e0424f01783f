import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding, TestResult } from '../../model/evidence.ts';
import { messageOf } from '../../model/fault.ts';
import { count, oneLine } from '../../model/text.ts';
import { listFiles } from '../../workspace/commits.ts';
import { newCode } from '../change.ts';
import type { Check } from '../check.ts';
import type { Coverage } from '../coverage/coverage.ts';
import { runSuite, type Site } from '../measurement.ts';
import { type GateResult, outcomes, testFinding } from '../result.ts';
import type { TestRun } from '../runners/run-tests.ts';
import type { Scenario } from '../syntax/gherkin.ts';

const { pass, fail, unknown } = outcomes('scenarios');

const CUCUMBER = 'node_modules/.bin/cucumber-js';

/** Under `bdd`, the item's scenarios must run and pass. The run that is returned has them, if they ran apart. */
export async function scenariosGate(
  check: Check,
  site: Site,
  suite: TestRun,
): Promise<{ gate: GateResult; run: TestRun }> {
  const { scenarios, unreadable } = await scenariosOf(check);
  if (unreadable.length > 0)
    return { run: suite, gate: fail('A feature file cannot be read.', { findings: unreadable }) };
  if (scenarios.length === 0) {
    const tag = check.request.itemId ? ` or tagged @task:${check.request.itemId}` : '';
    const message = `No Gherkin scenario is added by the change${tag}.`;
    return {
      run: suite,
      gate: newCode(check.change).length > 0 ? fail(`${message} Write one, with its steps.`) : unknown(message),
    };
  }
  const apart = await runApart(check, site, suite, scenarios);
  const run = apart ? merged(suite, apart, scenarios) : suite;
  const findings = scenarios.flatMap((scenario) => problemsOf(scenario, run.tests ?? []));
  if (findings.length === 0)
    return { run, gate: pass(`${count(scenarios.length, 'scenario passes', 'scenarios pass')}.`) };
  return {
    run,
    gate: fail('Each scenario must run and pass, with no undefined or pending step.', {
      findings,
      output: (apart ?? suite).output,
    }),
  };
}

async function scenariosOf({
  context,
  request,
  change,
}: Check): Promise<{ scenarios: Scenario[]; unreadable: Finding[] }> {
  const files = (await listFiles(context.workspace.repository, request.commit)).filter((path) =>
    path.endsWith('.feature'),
  );
  const texts = await Promise.all(files.map(change.after));
  const tag = `@task:${request.itemId}`;
  const { scenariosIn } = await import('../syntax/gherkin.ts');
  const [scenarios, unreadable]: [Scenario[], Finding[]] = [[], []];

  for (const [index, file] of files.entries()) {
    const text = texts[index] ?? '';
    const added = new Set(change.files.find(({ path }) => path === file)?.added.map(({ line }) => line));
    if (added.size === 0 && !text.includes(tag)) continue;
    try {
      scenarios.push(...scenariosIn(file, text).filter(({ line, tags }) => added.has(line) || tags.includes(tag)));
    } catch (error) {
      unreadable.push({ id: file, text: `${file}: ${oneLine(messageOf(error))}` });
    }
  }
  return { scenarios, unreadable };
}

/** Many projects keep cucumber out of their test command. */
async function runApart(check: Check, site: Site, suite: TestRun, scenarios: Scenario[]): Promise<TestRun | undefined> {
  const home = [site.checkout.cwd, site.checkout.root].find((folder) => existsSync(join(folder, CUCUMBER)));
  if (!home || suite.runners.includes('cucumber-js')) return undefined;
  check.context.onActivity('running the scenarios');
  return runSuite(site, {
    label: 'scenarios',
    command: `${home === site.checkout.cwd ? '.' : check.context.workspace.settings.folder.replace(/[^/]+/g, '..')}/${CUCUMBER}`,
    files: [...new Set(scenarios.map(({ file }) => file))],
    coverageOf: suite.coverage && newCode(check.change).map(({ path }) => path),
  });
}

function merged(suite: TestRun, apart: TestRun, scenarios: Scenario[]): TestRun {
  const own = (apart.tests ?? []).filter((test) => scenarios.some((scenario) => isResultOf(scenario, test)));
  const both = suite.coverage instanceof Map && apart.coverage instanceof Map;
  const coverage = both ? union(suite.coverage as Coverage, apart.coverage as Coverage) : suite.coverage;
  return { ...suite, tests: [...(suite.tests ?? []), ...own], coverage };
}

/** The two runs list different branches, so each file's figures come from the run that reached more of it. */
function union(first: Coverage, second: Coverage): Coverage {
  const reached = (coverage: Coverage, path: string): number =>
    [...(coverage.get(path)?.lines.values() ?? [])].filter(Boolean).length;
  return new Map(
    [...first].map(([path, file]) => {
      const other = second.get(path) ?? file;
      const lines = new Map([...file.lines].map(([line, ran]) => [line, ran || other.lines.get(line) === true]));
      return [path, { lines, branches: reached(second, path) > reached(first, path) ? other.branches : file.branches }];
    }),
  );
}

function problemsOf(scenario: Scenario, tests: TestResult[]): Finding[] {
  const results = tests.filter((test) => isResultOf(scenario, test));
  const bad = results.find(({ status }) => status !== 'passed');
  if (results.length > 0 && !bad) return [];
  const message = bad?.message ?? (bad ? 'It was skipped.' : 'It did not run.');
  return [testFinding({ ...scenario, name: [scenario.name], status: 'failed', message })];
}

/** Other tools make a test of each scenario, and name it after the scenario. */
function isResultOf(scenario: Scenario, test: TestResult): boolean {
  if (test.file?.endsWith('.feature')) return test.file === scenario.file && test.line === scenario.line;
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  return test.name.some((part) => letters(part.replace(/^test_|\[.*/g, '')) === letters(scenario.name));
}
