import type { KindView } from './kind-view.ts';

export const featureView: KindView = {};
