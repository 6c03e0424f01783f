import { orderByDependency } from '../model/dependencies.ts';

export interface Placed {
  id: string;
  dependencies: string[];
  /** From 1, when the file says. */
  wave?: number;
  done?: boolean;
}

/** Each task's wave: the one that it was given, else the one after its dependencies'. There must be no cycle. */
export function wavesOf(tasks: Placed[]): Map<string, number> {
  const waves = new Map<string, number>();
  for (const { id, wave, dependencies } of ordered(tasks)) {
    waves.set(id, wave ?? 1 + Math.max(0, ...dependencies.map((other) => waves.get(other) ?? 0)));
  }
  return waves;
}

/** The ids in each wave, first wave first. */
export function groupByWave<Member extends { id: string }>(tasks: Member[], waves: Map<string, number>): Member[][] {
  const groups: Member[][] = Array.from({ length: Math.max(0, ...waves.values()) }, () => []);
  for (const task of tasks) groups[(waves.get(task.id) ?? 0) - 1]?.push(task);
  return groups;
}

/** A task in a later wave that lists no dependency was put there for a reason, so it waits for the earlier waves. */
export function impliedDependencies(tasks: Placed[]): Map<string, string[]> {
  const implied = new Map<string, string[]>();
  // The earlier tasks that no other earlier task waits for. Waiting for these is waiting for all.
  const frontier = new Set<string>();
  const open = tasks.filter(({ wave, done }) => wave !== undefined && !done);
  for (const wave of groupByWave(open, earliestNeeded(tasks))) {
    const waiting = wave.filter(({ dependencies }) => dependencies.length === 0);
    const earlier = waiting.length > 0 ? [...frontier] : [];
    for (const { id } of waiting) implied.set(id, earlier);
    if (waiting.length > 0) frontier.clear();
    for (const { id } of wave) frontier.add(id);
    for (const id of wave.flatMap(({ dependencies }) => dependencies)) frontier.delete(id);
  }
  return implied;
}

/** A listed dependency beats the waves: a task that an earlier wave needs counts as part of that wave. */
function earliestNeeded(tasks: Placed[]): Map<string, number> {
  const waves = wavesOf(tasks);
  for (const { id, dependencies } of ordered(tasks).reverse()) {
    for (const other of dependencies) waves.set(other, Math.min(waves.get(other) ?? 1, waves.get(id) ?? 1));
  }
  return waves;
}

function ordered(tasks: Placed[]): Placed[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const { order } = orderByDependency(new Map(tasks.map((task) => [task.id, task.dependencies])));
  return order.flatMap((id) => byId.get(id) ?? []);
}
