import type { BuildPlan, Contracted, Delivery, Evaluation, Handoff, Trial } from './build.ts';
import type { RunState } from './state.ts';

export interface SprintState {
  /** The last is in force. */
  contracts: Contracted[];
  evaluations: (Evaluation & { turn: number; at: number })[];
  handoff?: Handoff;
}

/** What a build adds to a run's state. */
export interface BuildState {
  plan?: BuildPlan;
  /** By item id. A sprint that has not begun is absent. */
  sprints: Map<string, SprintState>;
  smokes: { commit: string; trial: Trial }[];
  delivery?: Delivery;
}

export function buildStateOf({ milestones }: Pick<RunState, 'milestones'>): BuildState {
  const build: BuildState = { sprints: new Map(), smokes: [] };
  const sprintOf = (id: string): SprintState => {
    const sprint = build.sprints.get(id) ?? { contracts: [], evaluations: [] };
    build.sprints.set(id, sprint);
    return sprint;
  };
  for (const milestone of milestones) {
    switch (milestone.type) {
      case 'build.planned':
        build.plan = milestone.plan;
        break;
      case 'sprint.contracted':
        sprintOf(milestone.item).contracts.push(milestone);
        break;
      case 'sprint.evaluated':
        sprintOf(milestone.item).evaluations.push({ ...milestone.evaluation, turn: milestone.turn, at: milestone.at });
        break;
      case 'sprint.handed':
        sprintOf(milestone.item).handoff = milestone.handoff;
        break;
      case 'build.smoked':
        build.smokes.push(milestone);
        break;
      case 'build.delivered':
        build.delivery = milestone.delivery;
        break;
    }
  }
  return build;
}
