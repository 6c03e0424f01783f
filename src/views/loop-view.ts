import type { KindView } from './kind-view.ts';

export const loopView: KindView = {};
