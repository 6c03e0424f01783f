import type { BuildPlan, Sprint } from '../../model/build.ts';
import { orderByDependency } from '../../model/dependencies.ts';

export const DEFAULT_PARALLEL = 2;

export function isContinuous({ mode }: Pick<BuildPlan, 'mode'>): boolean {
  return mode === 'continuous' || mode === 'continuous-lite';
}

/**
 * The sprints that this mode runs, in order: each after its dependencies, and the frontend last. Those that were split
 * off are left out, because they already follow their parents.
 */
export function sprintsOf(plan: BuildPlan, splits: Sprint[] = []): Sprint[] {
  const parents = new Map(splits.map(({ id, parent }) => [id, parent]));
  const own = plan.sprints
    .filter(({ id }) => !parents.has(id))
    .map((sprint) => ({ ...sprint, dependencies: sprint.dependencies.map((id) => parents.get(id) ?? id) }));
  const byId = new Map(own.map((sprint) => [sprint.id, sprint]));
  const { order } = orderByDependency(new Map(own.map(({ id, dependencies }) => [id, dependencies])));
  const ordered = order.flatMap((id) => byId.get(id) ?? []);
  const backend = ordered.filter(({ side }) => side !== 'frontend');
  // A spec's graph often covers each side by itself, and takes it as read that the frontend needs the backend.
  const frontend = ordered
    .filter(({ side }) => side === 'frontend')
    .map((sprint) =>
      sprint.dependencies.length > 0 ? sprint : { ...sprint, dependencies: backend.map(({ id }) => id) },
    );
  const sprints = [...backend, ...frontend];
  return isContinuous(plan) && sprints.length > 1 ? [inOne(plan, sprints)] : sprints;
}

/** The person changes a sprint that was split off by adding it to the spec. Its place stays. */
export function asEdited(split: Sprint, { sprints }: BuildPlan): Sprint {
  const { side, dependencies, parent } = split;
  const edited = sprints.find(({ id }) => id === split.id);
  return edited ? { ...edited, side, dependencies, parent } : split;
}

/** A sprint starts once all of lower stages are over. In a team, only the two sides are stages. */
export function stageOf({ side, id, parent, corrective }: Sprint, sprints: Sprint[], slots: number): number {
  if (corrective) return -1;
  return slots > 1 ? Number(side === 'frontend') : sprints.findIndex((sprint) => sprint.id === (parent ?? id));
}

function inOne({ name, type }: BuildPlan, sprints: Sprint[]): Sprint {
  return {
    id: 'S1',
    title: name,
    side: type,
    goal: 'Build the whole application that the spec describes.',
    scope: sprints.map(({ title, goal }) => `- ${title}${goal ? `: ${goal}` : ''}`).join('\n'),
    criteria: sprints.flatMap(({ criteria }) => criteria).map(({ text }, index) => ({ id: `AC-${index + 1}`, text })),
    outOfScope: '',
    dependencies: [],
  };
}
