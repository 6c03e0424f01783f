import { Fault } from '../model/fault.ts';
import type { Commands } from '../model/settings.ts';
import { listFiles } from '../workspace/commits.ts';
import { environmentProblem } from './base-notices.ts';
import type { BaseWatch } from './base-watch.ts';
import { isBlank } from './baseline.ts';
import { renamesOf } from './change.ts';
import type { Check } from './check.ts';
import { type Comparison, compareTests } from './compare-tests.ts';
import { holdsTests } from './file-kinds.ts';
import { commandGate } from './gates/command.ts';
import { brokenTests, testsGate } from './gates/tests.ts';
import {
  CHECK_COMMANDS,
  isGreen,
  type Measurement,
  runCommand,
  runSetup,
  type Site,
  succeeded,
} from './measurement.ts';
import { anyFailed, type GateResult, outcomes } from './result.ts';
import { runCommitSuite, type SuiteOutcome } from './suite.ts';

const ACTIVITIES = { build: 'building', typecheck: 'checking types', lint: 'linting' };
const NO_COMMAND =
  'No test command is configured, and none was detected. Set commands.test in autobuild.yaml, or give the work a type that needs no tests, such as scaffolding.';
const NO_TESTS =
  'The project has no tests, here or on the base. Add one, or give the work a type that needs none, such as scaffolding.';
const BASE_TURNED_RED =
  'The tests passed on the base in an earlier run, and now fail there too. Check what they depend on, such as a service.';

/** How the project's own commands did on the commit, against the base. */
export interface Basics {
  gates: GateResult[];
  measurement: Measurement;
  onBase: Measurement;
  comparison: Comparison;
}

interface Facts {
  measurement: Measurement;
  suite?: SuiteOutcome;
  required: boolean;
  harnessChanged: boolean;
  /** What cannot run is the change's to mend, and no fault of the machine. */
  mendable: boolean;
}

export async function runBasics(check: Check, site: Site, base: BaseWatch, harnessChanged: boolean): Promise<Basics> {
  const ran = await runCommands(check, site, base);
  const mendable = check.request.strict || (await isBlank(check.context.workspace, check.request.base));
  const facts = { ...ran, required: await testsRequired(check), harnessChanged, mendable };
  const first = judge(check, site.commands, facts, await base.measured());
  // A new test that fails says nothing about the machine.
  const onlyNewTests = first.comparison.broken.length > 0 && first.comparison.regressed.length === 0;
  const blamed = anyFailed(first.gates.filter(({ name }) => name !== 'tests' || !onlyNewTests));
  if (!blamed) return first;

  const second = judge(check, site.commands, facts, await base.confirmed());
  const machineBroke = isGreen({ test: first.onBase.test }) && !isGreen({ test: second.onBase.test });
  const testsPass = second.gates.some(({ name, status }) => name === 'tests' && status === 'pass');
  if (machineBroke && !testsPass && !mendable && second.comparison.regressed.length === 0)
    throw new Fault('environment', BASE_TURNED_RED);
  return second;
}

async function runCommands(check: Check, site: Site, base: BaseWatch): Promise<Pick<Facts, 'measurement' | 'suite'>> {
  if (site.commands.setup) check.context.onActivity('setting up a clean checkout');
  const measurement: Measurement = { setup: await runSetup(site) };
  if (measurement.setup && !succeeded(measurement.setup)) return { measurement };
  for (const name of CHECK_COMMANDS) {
    if (site.commands[name]) check.context.onActivity(ACTIVITIES[name]);
    measurement[name] = await runCommand(site, name);
  }
  if (!site.commands.test) return { measurement };
  const suite = await runCommitSuite(check, site, base);
  return { measurement: { ...measurement, test: suite.run }, suite };
}

function judge(check: Check, commands: Commands, facts: Facts, onBase: Measurement): Basics {
  const { measurement } = facts;
  const renames = renamesOf(check.change);
  const comparison = compareTests(onBase.test?.tests ?? [], measurement.test?.tests ?? [], renames);
  const basics = { measurement, onBase, comparison };
  if (measurement.setup && !succeeded(measurement.setup) && onBase.setup && !succeeded(onBase.setup)) {
    return { ...basics, gates: [cannotRun(facts, 'setup', environmentProblem(commands, onBase) ?? '')] };
  }
  const gates = (['setup', ...CHECK_COMMANDS] as const).flatMap((name) => {
    const result = measurement[name];
    // An install that was reused has no result of its own, on either side.
    const before = name === 'setup' ? undefined : onBase[name];
    if (!result || (name === 'setup' && succeeded(result))) return [];
    return commandGate(name, { command: commands[name] ?? '', result, onBase: before, renames });
  });
  return { ...basics, gates: [...gates, judgeTests(check, commands, facts, basics)] };
}

function judgeTests(check: Check, commands: Commands, facts: Facts, basics: Omit<Basics, 'gates'>): GateResult {
  const { suite, required, harnessChanged } = facts;
  const { onBase, comparison } = basics;
  const { unknown } = outcomes('tests');
  if (!commands.test)
    return required
      ? cannotRun(facts, 'tests', NO_COMMAND)
      : unknown('There is no test command, and this change needs none.');
  if (!suite) return unknown('They did not run, because setup failed.');
  const result = suite.run;
  if (suite.stoppedEarly && comparison.broken.length > 0) {
    return brokenTests({ comparison, result }, ' The rest of the suite runs once these pass.');
  }

  const baseProblem = environmentProblem(commands, onBase);
  if (baseProblem && environmentProblem(commands, { test: result })) {
    return required ? cannotRun(facts, 'tests', baseProblem) : unknown(baseProblem, { transient: true });
  }
  const noneEver = result.tests?.length === 0 && result.complete && !onBase.test?.tests?.length;
  if (noneEver && required && check.request.profile.newTests === 'skip') return cannotRun(facts, 'tests', NO_TESTS);
  if (suite.stoppedEarly) return outcomes('tests').fail(BASE_TURNED_RED, { output: result.output });

  const renames = renamesOf(check.change);
  const gate = testsGate({
    command: commands.test,
    result,
    onBase: onBase.test,
    renames,
    comparison,
    required,
    harnessChanged,
  });
  return suite.flaky ? { ...gate, message: `${gate.message} ${suite.flaky}`, transient: true } : gate;
}

async function testsRequired({ context, request, change }: Check): Promise<boolean> {
  const { tests } = request.profile;
  if (tests === 'if-any') return (await listFiles(context.workspace.repository, request.commit)).some(holdsTests);
  if (tests === 'always' && request.strict) return true;
  return change.of('docs', 'asset').length < change.files.length;
}

/** Unless a player could mend it, the run stops, and can be resumed. */
function cannotRun({ mendable }: Facts, gate: string, problem: string): GateResult {
  if (!mendable) throw new Fault('environment', problem);
  const [message = '', ...output] = problem.split('\n');
  return outcomes(gate).fail(message, { output: output.join('\n') });
}
