import type { LoopSteps } from '../../model/loop-steps.ts';
import type { Implementations } from '../context.ts';
import { coreSteps } from '../core.ts';
import { bisect } from './bisect.ts';
import { dropWorktree, moveRun, nameBranches, reword } from './branches.ts';
import { calibrate } from './calibrate.ts';
import { checkPaths, findRedTest } from './checks.ts';
import { diagnose, weighHypothesis } from './diagnoser.ts';
import { measure } from './measure.ts';
import { proposeIdeas, proposePlan } from './planner.ts';
import { runSignal } from './read.ts';
import { findSignalFiles } from './signal-files.ts';

export const loopSteps: Implementations<LoopSteps> = {
  ...coreSteps,
  ...{ proposePlan, proposeIdeas, diagnose, weighHypothesis },
  ...{ findSignalFiles, calibrate, runSignal, measure, bisect, checkPaths, findRedTest },
  ...{ nameBranches, reword, moveRun, dropWorktree },
  async confirmPlan({ text }, { person, emit }) {
    if (person) return person.confirm(text, 'Start this loop?');
    emit({ type: 'notice', level: 'info', text: `\n${text}\n` });
    return true;
  },
  clock: async () => Date.now() / 1000,
};
