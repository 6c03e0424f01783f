import type { Evidence, Gate } from '../../model/evidence.ts';
import { bestReading, type LoopState } from '../../model/loop.ts';
import { TIME } from '../../model/loop-signal.ts';
import type { SignalResult } from '../../model/loop-steps.ts';
import { count } from '../../model/text.ts';
import type { Turn } from '../attempt.ts';
import { NO_NEW_TESTS } from './experiment.ts';
import type { Loop } from './progress.ts';
import type { Strategy } from './sequence.ts';
import { discarded, type Observation, withSignal } from './trial.ts';

const KEEP: Observation = { status: 'keep' };

/** Keeps what makes more tests pass and breaks none. With a suite that starts green, the failing test comes first. */
export function fix(loop: Loop): Strategy {
  const { state } = loop;
  if (state.baseline.green) return proveThenFix(loop);
  return {
    brief: { type: 'fix', prompt: 'loop-fix', criterion: 'The change mends a cause, and not only its test' },
    reached: () => (bestReading(state).green ? 'The signal is green.' : undefined),
    lastResort: state.best && state.misses.inARow === 0 ? 'Make the remaining failing tests pass' : undefined,
    verify: (turn, { commit }, key) => withSignal(loop, { turn, commit, key }, (result) => progressOf(state, result)),
  };
}

/** A fix that comes with a test which fails without it. The test may be kept alone first. */
export function proveThenFix(loop: Loop): Strategy {
  const { best, reproduced, plan } = loop.state;
  const redTest = reproduced?.redTest;
  const verify = (turn: Turn, { commit, tests }: Evidence, key: string): Promise<Observation> =>
    withSignal(loop, { turn, commit, key }, ({ reading }) => {
      if (redTest && tests && tests.failed > redTest.otherFailures) return discarded('The new test still fails.');
      return reading.green ? KEEP : discarded('The signal still fails.');
    });
  const reached = (): string | undefined =>
    best && best !== reproduced ? 'The signal is green, with a test that failed before the fix.' : undefined;
  if (redTest) {
    const protect = [...plan.protect, ...redTest.files];
    const brief = {
      type: 'fix',
      prompt: 'loop-fix',
      criterion: 'The change mends a cause, and not only its test',
      protect,
    };
    return {
      brief,
      reached,
      verify,
      lastResort: best === reproduced && loop.state.misses.inARow === 0 ? reproduced?.description : undefined,
    };
  }
  const profile = { ...NO_NEW_TESTS, tests: 'always', newTests: 'require' } as const;
  const criterion = 'A new test shows the problem, and any change to the code mends its cause';
  return {
    brief: { type: 'fix', prompt: 'loop-regression', criterion, profile },
    reached,
    verify,
    excuse: (turn, evidence, key) => keepRedTest(loop, turn, evidence, key),
  };
}

/** Whether the signal is worse than on the best commit so far, and how. */
export function regression(state: LoopState, { reading, tests }: SignalResult): string | undefined {
  if (tests?.lost) return `${count(tests.lost, 'test')} of the signal broke or went missing.`;
  return bestReading(state).green && !reading.green ? 'The signal was green, and now fails.' : undefined;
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

async function keepRedTest(loop: Loop, turn: Turn, evidence: Evidence, key: string): Promise<Observation | undefined> {
  const redTest = await loop.steps.findRedTest({ key: `${key}/red-test`, item: turn.item, evidence });
  if (!redTest) return undefined;
  const excused = (gate: Gate): Gate =>
    gate.name === 'tests'
      ? { ...gate, status: 'pass', message: `Only new tests fail, as they should until the fix. ${gate.message}` }
      : gate;
  return withSignal(loop, { turn, commit: evidence.commit, key }, () => ({
    ...KEEP,
    reason: 'A test that fails until the problem is fixed.',
    redTest,
    evidence: { ...evidence, gates: evidence.gates.map(excused) },
  }));
}
