import { type Evidence, failedGates, type Gate } from '../../model/evidence.ts';
import { bestReading, type LoopState } from '../../model/loop.ts';
import { TIME } from '../../model/loop-signal.ts';
import type { SignalResult } from '../../model/loop-steps.ts';
import { count } from '../../model/text.ts';
import type { Turn } from '../attempt.ts';
import { type Brief, NO_NEW_TESTS } from './experiment.ts';
import type { Loop } from './progress.ts';
import type { Strategy } from './sequence.ts';
import { discarded, type Observation, withSignal } from './trial.ts';

const KEEP: Observation = { status: 'keep' };
const FIX: Brief = { type: 'fix', prompt: 'loop-fix', criterion: 'The change mends a cause, and not only its test' };
const TEST_AND_FIX: Brief = {
  type: 'fix',
  prompt: 'loop-regression',
  criterion: 'A new test shows the problem, and any change to the code mends its cause',
  profile: { ...NO_NEW_TESTS, tests: 'always', newTests: 'require' },
};

/** Keeps what makes more tests pass and breaks none. With a suite that starts green, the failing test comes first. */
export function fix(loop: Loop): Strategy {
  const { state } = loop;
  if (state.baseline.green) return proveThenFix(loop);
  return {
    brief: FIX,
    reached: () => (bestReading(state).green ? 'The signal is green.' : undefined),
    lastResort: lastWasKept(state) ? 'Make the remaining failing tests pass' : undefined,
    verify: (turn, { commit }, key) => withSignal(loop, { turn, commit, key }, (result) => progressOf(state, result)),
    excuse: (turn, evidence, key) => keepByCount(loop, turn, evidence, key),
  };
}

/** A fix that comes with a test which fails without it. The test may be kept alone first. */
export function proveThenFix(loop: Loop): Strategy {
  const { best, reproduced, plan } = loop.state;
  const redTest = reproduced?.redTest;
  return {
    brief: redTest ? { ...FIX, protect: [...plan.protect, ...redTest.files] } : TEST_AND_FIX,
    reached: () => (best && !best.redTest ? 'The signal is green, with a test that failed before the fix.' : undefined),
    lastResort: lastWasKept(loop.state) ? reproduced?.description : undefined,
    verify: (turn, { commit, tests }, key) =>
      withSignal(loop, { turn, commit, key }, ({ reading }) => {
        if (redTest && tests && tests.failed > redTest.otherFailures) return discarded('The new test still fails.');
        return reading.green ? KEEP : discarded('The signal still fails.');
      }),
    excuse: redTest ? undefined : (turn, evidence, key) => keepRedTest(loop, turn, evidence, key),
  };
}

/** Whether the signal is worse than on the best commit so far, and how. */
export function regression(state: LoopState, { reading, tests }: SignalResult): string | undefined {
  if (tests?.lost) return `${count(tests.lost, 'test')} of the signal broke or went missing.`;
  return bestReading(state).green && !reading.green ? 'The signal was green, and now fails.' : undefined;
}

function lastWasKept({ best, iterations }: LoopState): boolean {
  return best?.number === iterations.size;
}

function progressOf(state: LoopState, result: SignalResult): Observation {
  const worse = regression(state, result);
  if (worse) return discarded(worse);
  const { reading, tests } = result;
  const { metric, maximize } = state.plan.signal;
  const [before, after] = [bestReading(state).metric, reading.metric];
  const counted = metric && metric !== TIME && before !== undefined && after !== undefined;
  const closer = tests ? tests.mended > 0 : counted && (maximize ? after > before : after < before);
  return reading.green || closer ? KEEP : discarded('No more tests pass than before.');
}

/** A red suite that gives only an exit code fails its gate until it is green. Until then, `--metric` shows progress. */
async function keepByCount(loop: Loop, turn: Turn, evidence: Evidence, key: string): Promise<Observation | undefined> {
  const { state } = loop;
  const onlyCounts = state.baseline.isSuite && !state.baseline.tests && !evidence.tests && state.plan.signal.metric;
  if (!onlyCounts || failedGates(evidence).some(({ name }) => name !== 'tests')) return undefined;
  const message = 'The suite is still red and reports only a count, which improved. A test that broke may hide in it.';
  return withSignal(loop, { turn, commit: evidence.commit, key }, (result) => ({
    ...progressOf(state, result),
    evidence: withTestsGate(evidence, { status: 'unknown', message }),
  }));
}

async function keepRedTest(loop: Loop, turn: Turn, evidence: Evidence, key: string): Promise<Observation | undefined> {
  const redTest = await loop.steps.findRedTest({ key: `${key}/red-test`, item: turn.item, evidence });
  if (!redTest) return undefined;
  const message = 'Only new tests fail, as they should: this change adds the failing test, and the fix follows it.';
  return withSignal(loop, { turn, commit: evidence.commit, key }, () => ({
    ...KEEP,
    reason: 'A test that fails until the problem is fixed.',
    redTest,
    evidence: withTestsGate(evidence, { status: 'pass', message }),
  }));
}

function withTestsGate(evidence: Evidence, ending: Pick<Gate, 'status' | 'message'>): Evidence {
  return { ...evidence, gates: evidence.gates.map((gate) => (gate.name === 'tests' ? { ...gate, ...ending } : gate)) };
}
