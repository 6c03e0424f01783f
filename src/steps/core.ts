import type { Steps } from '../model/steps.ts';
import { check, measureBase } from './check.ts';
import type { Implementations } from './context.ts';
import { design, settleDesign } from './design.ts';
import { play } from './play.ts';
import { review } from './review.ts';

export const coreSteps: Implementations<Steps> = {
  measureBase,
  play,
  check,
  review,
  design,
  settleDesign,
  record: async ({ milestone }) => milestone,
};
