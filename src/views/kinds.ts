import type { RunKind } from '../model/run.ts';
import { buildView } from './build-view.ts';
import { featureView } from './feature-view.ts';
import type { KindView } from './kind-view.ts';
import { loopView } from './loop-view.ts';
import { shellWord } from './words.ts';

export const KIND_VIEWS: Record<RunKind, KindView> = {
  task: {},
  // Planning takes up where it stopped without being told to.
  plan: {
    nextCommands: ({ outcome, command }) =>
      outcome === 'done' ? [] : [['autobuild', ...command].map(shellWord).join(' ')],
  },
  feature: featureView,
  loop: loopView,
  build: buildView,
};
