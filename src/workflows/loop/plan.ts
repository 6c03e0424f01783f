import { applyToLoop, type Baseline, beginLoop, type LoopPlan, type LoopState } from '../../model/loop.ts';
import { comparesMetric, TIME } from '../../model/loop-signal.ts';
import type { Draft, LoopSteps } from '../../model/loop-steps.ts';
import { describePlan } from '../../model/loop-words.ts';
import type { Ending } from '../../model/run.ts';
import { insist } from '../insist.ts';
import type { LoopInput } from './progress.ts';

interface Proposal {
  draft: Draft;
  baseline?: Baseline;
}

export function needsPlanner({ signal, scope, experiments }: Draft): boolean {
  return !signal || !scope || !experiments;
}

/** The plan that flags and a proposal make together. The flags win. */
export function planFrom(
  { mode, problem, given }: Pick<LoopInput, 'mode' | 'problem' | 'given'>,
  proposed: Draft = {},
): Omit<LoopPlan, 'protect'> {
  const { signal: command = '', metric, maximize, scope = [], experiments = [], good } = { ...proposed, ...given };
  const signal = { command, metric: metric ?? (comparesMetric(mode) ? TIME : undefined), maximize: maximize ?? false };
  return { mode, problem, signal, scope, experiments, good };
}

/** Plans, tries the signal and has the plan accepted. A resumed loop only takes up what changed. */
export async function settlePlan(steps: LoopSteps, input: LoopInput): Promise<LoopState | Ending> {
  const { earlier, edition, limits, base, resumes } = input;
  if (earlier?.edition === edition) return earlier;
  const proposal = earlier ? { draft: draftOf(earlier.plan), baseline: earlier.baseline } : await propose(steps, input);
  if ('outcome' in proposal) return proposal;

  const drafted = planFrom(input, proposal.draft);
  const known = proposal.baseline ?? (input.given.signal ? await baselineOf(steps, input, drafted) : undefined);
  const writesTests = drafted.mode === 'feature' || (drafted.mode === 'fix' && known?.green !== false);
  const protect = await steps.findSignalFiles({ key: `protect/${edition}`, base, plan: drafted, writesTests });
  const plan = { ...drafted, protect };
  const text = describePlan(plan, limits, input.agents, known);
  if (!earlier && !(await steps.confirmPlan({ key: `confirm/${resumes}`, text }))) {
    return { outcome: 'skipped', message: 'The plan was turned down. Flags override each part of it.' };
  }

  const baseline = known ?? (await baselineOf(steps, input, plan));
  const milestone = { type: 'loop.planned', edition, plan, limits, baseline } as const;
  await steps.record({ key: `planned/${resumes}`, milestone });
  const state = earlier ?? beginLoop(milestone);
  applyToLoop(state, milestone);
  return state;
}

/** A round that gave nothing usable replays as such, so each resume adds one. */
async function propose(steps: LoopSteps, input: LoopInput): Promise<Proposal | Ending> {
  const { given, mode, problem, base, resumes } = input;
  if (!needsPlanner(given)) return { draft: {} };
  const request = { role: 'planner', purpose: 'survey', commit: base, mode, problem, given } as const;
  let proven: Proposal | undefined;
  const trySignal = async (draft: Draft, key: string): Promise<string[]> => {
    const proposesSignal = !given.signal || (draft.metric && !given.metric);
    if (!proposesSignal || !input.mayTrySignal) return [];
    const { signal } = planFrom(input, draft);
    const tried = await steps.calibrate({ key: `${key}/${input.edition}`, base, mode, signal, proposed: true });
    if ('baseline' in tried) {
      proven = { draft, baseline: tried.baseline };
      return [];
    }
    const { problem, suite = signal.command } = tried;
    return given.signal || suite === signal.command
      ? [problem]
      : trySignal({ ...draft, signal: suite }, `${key}/suite`);
  };
  for (let round = 0; ; round++) {
    const answer = await insist(
      `plan/${round}`,
      (key, retry) => steps.proposePlan({ ...request, key, retry }),
      trySignal,
    );
    if ('value' in answer) return proven ?? { draft: answer.value };
    if (round < resumes) continue;
    const message = `The planner gave no usable plan in three tries. Pass --signal, --scope and --experiment to do without it. ${answer.problems.join(' ')}`;
    return { outcome: 'error', message };
  }
}

async function baselineOf(
  steps: LoopSteps,
  { base, edition }: LoopInput,
  { mode, signal }: Pick<LoopPlan, 'mode' | 'signal'>,
): Promise<Baseline> {
  const tried = await steps.calibrate({ key: `baseline/${edition}`, base, mode, signal });
  if ('problem' in tried) throw new Error(tried.problem);
  return tried.baseline;
}

function draftOf({ signal: { command, metric, maximize }, scope, experiments, good }: LoopPlan): Draft {
  return { signal: command, metric, maximize, scope, experiments, good };
}
