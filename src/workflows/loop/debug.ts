import type { Evidence } from '../../model/evidence.ts';
import type { Section } from '../../model/item.ts';
import type { LoopState } from '../../model/loop.ts';
import { oneLine } from '../../model/text.ts';
import type { Turn } from '../attempt.ts';
import { insist } from '../insist.ts';
import { proveThenFix } from './fix.ts';
import { announce, type Loop, signalInput } from './progress.ts';
import type { Strategy } from './sequence.ts';
import { type Observation, withSignal } from './trial.ts';

/** Hypotheses until one is confirmed, then a regression test and the fix. */
export function debug(loop: Loop): Strategy {
  const { state, steps } = loop;
  const context = findings(state);
  if (state.cause) {
    const strategy = proveThenFix(loop);
    return { ...strategy, brief: { ...strategy.brief, context }, idea: `Fix the cause: ${state.cause.description}` };
  }
  return {
    brief: {
      type: 'debug',
      prompt: 'loop-debug',
      criterion: 'Running the signal will show whether this holds',
      context,
    },
    reached: () => undefined,
    steps: { ...steps, check: steps.checkPaths },
    verify: (turn, evidence, key) => testHypothesis(loop, turn, evidence, key),
  };
}

/** Finds the first bad commit, when a good one is known. */
export async function bisect(loop: Loop): Promise<void> {
  const { steps, state, input } = loop;
  if (state.culprit) return;
  const key = `bisect/${input.edition}`;
  const culprit = await steps.bisect({ ...signalInput(loop, key), bad: input.base, plan: state.plan });
  if (culprit) await announce(loop, `${key}/found`, { type: 'loop.bisected', culprit });
}

/** The signal decides when taking the suspected cause away ends the failure. Otherwise the diagnoser reads its output. */
function testHypothesis(loop: Loop, turn: Turn, { base, commit }: Evidence, key: string): Promise<Observation> {
  return withSignal(loop, { turn, commit, key }, async ({ reading: { green, output } }) => {
    if (green || !output) {
      return commit === base
        ? { status: 'refuted', reason: 'The signal passed with nothing changed, so the failure comes and goes.' }
        : { status: 'confirmed', reason: 'With the suspected cause taken away, the failure is gone.' };
    }
    const run = { reason: 'The signal still fails.', output };
    const request = { role: 'diagnoser', purpose: 'weigh', item: turn.item, turn: turn.number } as const;
    const { command } = loop.state.plan.signal;
    const answer = await insist(`${key}/weigh`, (tryKey, retry) =>
      loop.steps.weighHypothesis({ ...request, base, commit, command, run, key: tryKey, retry }),
    );
    if (!('value' in answer))
      return { status: 'refuted', reason: `${run.reason} The diagnoser gave no usable answer.` };
    return { status: answer.value.verdict, reason: oneLine(answer.value.finding, 600) || run.reason };
  });
}

function findings({ culprit, cause }: LoopState): Section[] {
  const sections: Section[] = [];
  if (culprit)
    sections.push({
      heading: 'The first bad commit, found by bisection',
      text: `${culprit.commit} ${culprit.subject}`,
    });
  if (cause) {
    const probe = cause.commit ? `\n\nThe throwaway change that showed it is commit ${cause.commit}.` : '';
    sections.push({ heading: 'The confirmed cause', text: `${cause.description}\n\n${cause.reason}${probe}` });
  }
  return sections;
}
