import type { GraphSteps } from '../../model/graph.ts';
import type { Implementations } from '../context.ts';
import { coreSteps } from '../core.ts';
import { land, openBranch, retire } from './branch.ts';
import { checkTogether, join, move, stack } from './combine.ts';

export const graphSteps: Implementations<GraphSteps> = {
  ...coreSteps,
  openBranch,
  stack,
  move,
  checkTogether,
  join,
  land,
  retire,
};
