import type { LoopMode } from '../../model/loop.ts';
import type { LoopSteps } from '../../model/loop-steps.ts';
import type { Ending } from '../../model/run.ts';
import { abTest } from './ab-test.ts';
import { bisect, debug } from './debug.ts';
import { trialWorktree } from './experiment.ts';
import { feature } from './feature.ts';
import { fix } from './fix.ts';
import { measureTotal, optimize } from './optimize.ts';
import { settlePlan } from './plan.ts';
import type { Loop, LoopInput } from './progress.ts';
import { iterate, type Strategy } from './sequence.ts';
import { prototype } from './variants.ts';

const MODES: Record<LoopMode, (loop: Loop) => Promise<Ending>> = {
  fix: (loop) => inSequence(loop, fix),
  feature: (loop) => inSequence(loop, feature),
  async optimize(loop) {
    const ending = await inSequence(loop, optimize);
    if (ending.outcome === 'done') await measureTotal(loop);
    return ending;
  },
  async debug(loop) {
    await bisect(loop);
    return inSequence(loop, debug);
  },
  'ab-test': abTest,
  prototype,
};

export async function runLoop(steps: LoopSteps, input: LoopInput): Promise<Ending> {
  const state = await settlePlan(steps, input);
  if ('outcome' in state) return state;
  await steps.moveRun({ key: 'start', commit: input.base });
  return MODES[input.mode]({ steps, input, state, notes: [], setbacks: [] });
}

async function inSequence(loop: Loop, strategyOf: (loop: Loop) => Strategy): Promise<Ending> {
  const ending = await iterate(loop, strategyOf);
  const key = `tidy/${loop.state.iterations.size}`;
  // An experiment that an agent's failure broke off is taken up again where it lies.
  if (ending.outcome !== 'error') await loop.steps.dropWorktree({ key, worktree: trialWorktree(loop) });
  return ending;
}
