import type { RunKind } from '../model/run.ts';
import { buildView } from './build-view.ts';
import { featureView } from './feature-view.ts';
import type { KindView } from './kind-view.ts';
import { loopView } from './loop-view.ts';

export const KIND_VIEWS: Record<RunKind, KindView> = {
  task: {},
  plan: {},
  feature: featureView,
  loop: loopView,
  build: buildView,
};
