import type { Look } from '../model/build.ts';
import { buildStateOf } from '../model/build-state.ts';
import type { RunState } from '../model/state.ts';

export interface SprintLook extends Look {
  sprint: string;
  turn: number;
  commit: string;
  at: number;
}

/** What a browser last saw of each sprint, the latest first. */
export function looksOf(state: RunState): SprintLook[] {
  return [...buildStateOf(state).sprints]
    .flatMap(([sprint, { evaluations }]) => {
      const round = evaluations.findLast(({ trial }) => trial.look?.screenshots.length);
      if (!round?.trial.look) return [];
      return { ...round.trial.look, sprint, turn: round.turn, commit: round.commit, at: round.at };
    })
    .sort((one, other) => other.at - one.at);
}
