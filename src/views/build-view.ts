import type { KindView } from './kind-view.ts';

export const buildView: KindView = {};
