import { basename, resolve } from 'node:path';
import { jsonLines } from './events.ts';
import { hookNode } from './node.ts';
import { readMatching } from './probe.ts';
import type { Probe, RawTest, Report, Runner } from './runner.ts';

/** The parts of Cucumber Messages that we read. Each line holds one of these. */
interface Envelope {
  gherkinDocument?: { uri: string; feature?: Section };
  pickle?: Pickle;
  testCase?: TestCase;
  testCaseStarted?: { id: string; testCaseId: string };
  testStepFinished?: { testCaseStartedId: string; testStepId: string; testStepResult: StepResult };
  testCaseFinished?: { testCaseStartedId: string; willBeRetried: boolean };
  parseError?: { message: string; source: { uri: string; location?: { line: number } } };
  testRunFinished?: object;
}
interface Located {
  id: string;
  location: { line: number };
}
interface Section {
  name: string;
  children: { rule?: Section; scenario?: Located & { examples: { tableBody: Located[] }[] } }[];
}
interface Pickle {
  id: string;
  uri: string;
  name: string;
  astNodeIds: string[];
  tags: { name: string }[];
  steps: { id: string; text: string }[];
}
interface TestCase {
  id: string;
  pickleId: string;
  testSteps: { id: string; pickleStepId?: string }[];
}
interface StepResult {
  status: string;
  message?: string;
}
interface Attempt {
  testCase: TestCase;
  steps: (StepResult & { id: string })[];
}
type Places = Map<string, { suites: string[]; line: number }>;

export const cucumber: Runner = {
  name: 'cucumber-js',
  oneFile: 'npx cucumber-js <file>',
  hook: hookNode,
  read,
};

function read(text: string, { folder }: Probe): Omit<Report, 'runner'> {
  const [{ messages = '', cwd = '', filtered = false } = {}] = jsonLines<{
    messages: string;
    cwd: string;
    filtered: boolean;
  }>(text);
  const [written] = readMatching(folder, (name) => name === basename(messages));
  const places: Places = new Map();
  const pickles = new Map<string, Pickle>();
  const testCases = new Map<string, TestCase>();
  const attempts = new Map<string, Attempt>();
  const tests: RawTest[] = [];
  let complete = false;

  const resultsOf = (attempt: Attempt | undefined): RawTest[] => {
    const pickle = attempt && pickles.get(attempt.testCase.pickleId);
    return pickle ? [{ ...placeOf(pickle, places, cwd), ...outcomeOf(pickle, attempt) }] : [];
  };
  for (const envelope of jsonLines<Envelope>(written?.text ?? '')) {
    const { gherkinDocument, pickle, testCase, testCaseStarted, testStepFinished, testCaseFinished } = envelope;
    if (gherkinDocument?.feature) locate(gherkinDocument.feature, [], places);
    if (pickle) pickles.set(pickle.id, pickle);
    if (testCase) testCases.set(testCase.id, testCase);
    const started = testCaseStarted && testCases.get(testCaseStarted.testCaseId);
    if (started) attempts.set(testCaseStarted.id, { testCase: started, steps: [] });
    if (testStepFinished) {
      const { testCaseStartedId, testStepId, testStepResult } = testStepFinished;
      attempts.get(testCaseStartedId)?.steps.push({ ...testStepResult, id: testStepId });
    }
    if (testCaseFinished) {
      if (!testCaseFinished.willBeRetried) tests.push(...resultsOf(attempts.get(testCaseFinished.testCaseStartedId)));
      attempts.delete(testCaseFinished.testCaseStartedId);
    }
    if (envelope.parseError) {
      const { message, source } = envelope.parseError;
      tests.push({ name: [], file: resolve(cwd, source.uri), line: source.location?.line, status: 'failed', message });
    }
    complete ||= Boolean(envelope.testRunFinished ?? envelope.parseError);
  }
  return { tests, complete, unfinished: [...attempts.values()].flatMap(resultsOf), filtered };
}

/** Notes where each scenario and each row of examples stands. */
function locate({ name, children }: Section, outer: string[], places: Places): void {
  const suites = [...outer, name];
  for (const { rule, scenario } of children) {
    if (rule) locate(rule, suites, places);
    const nodes = scenario ? [scenario, ...scenario.examples.flatMap(({ tableBody }) => tableBody)] : [];
    for (const { id, location } of nodes) places.set(id, { suites, line: location.line });
  }
}

function placeOf(pickle: Pickle, places: Places, cwd: string): Pick<RawTest, 'name' | 'file' | 'line'> {
  const place = places.get(pickle.astNodeIds.at(-1) ?? '');
  return { name: [...(place?.suites ?? []), pickle.name], file: resolve(cwd, pickle.uri), line: place?.line };
}

function outcomeOf(pickle: Pickle, { testCase, steps }: Attempt): Pick<RawTest, 'status' | 'message' | 'scenario'> {
  const textOf = (id: string): string | undefined => {
    const stepId = testCase.testSteps.find((step) => step.id === id)?.pickleStepId;
    return pickle.steps.find((step) => step.id === stepId)?.text;
  };
  const unwritten = steps.filter(({ status }) => status === 'UNDEFINED' || status === 'PENDING');
  const scenario = {
    tags: pickle.tags.map(({ name }) => name),
    unwritten: unwritten.flatMap(({ id }) => textOf(id) ?? []),
  };
  const problems = steps
    .filter(({ status }) => status !== 'PASSED' && status !== 'SKIPPED')
    .map(({ id, status, message = '' }) => {
      const subject = textOf(id) === undefined ? 'A hook' : `The step "${textOf(id)}"`;
      return `${subject} ${status === 'FAILED' ? 'failed' : `is ${status.toLowerCase()}`}.\n${message}`.trim();
    });
  if (problems.length > 0) return { status: 'failed', message: problems.join('\n'), scenario };
  // A scenario without steps has tested nothing.
  const ran = pickle.steps.length > 0 && steps.every(({ status }) => status === 'PASSED');
  return { status: ran ? 'passed' : 'skipped', scenario };
}
