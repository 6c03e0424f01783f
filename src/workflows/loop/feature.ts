import { DEFAULT_LIMITS } from '../../model/item.ts';
import { bestReading } from '../../model/loop.ts';
import { profileOf } from '../../model/profile.ts';
import { regression } from './fix.ts';
import type { Loop } from './progress.ts';
import type { Strategy } from './sequence.ts';
import { discarded, withSignal } from './trial.ts';

/** One slice an iteration, under the gates of a feature task. A slice that was discarded is still owed. */
export function feature(loop: Loop): Strategy {
  const { state } = loop;
  const complete = state.best && state.misses.sinceIdeas === 0 && bestReading(state).green;
  return {
    brief: {
      type: 'feat',
      prompt: 'loop-feature',
      criterion: 'This slice works, and tests show it',
      profile: profileOf('feature'),
      maxFixes: DEFAULT_LIMITS.maxFixes,
    },
    reached: (ideasLeft) =>
      complete && ideasLeft === 0 ? 'Every slice is built, and the signal is green.' : undefined,
    verify: (turn, { commit }, key) =>
      withSignal(loop, { turn, commit, key }, (result) => {
        const worse = regression(state, result);
        return worse ? discarded(worse) : { status: 'keep' };
      }),
  };
}
