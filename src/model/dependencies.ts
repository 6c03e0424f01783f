/** Each id, and the ids that it waits for. */
export type Dependencies = ReadonlyMap<string, readonly string[]>;

const MOST_CYCLES = 20;

/**
 * Every id after those that it waits for, and each cycle as a path that ends where it began. Unknown ids are passed
 * over. It keeps its own stack, so a chain of any length is safe.
 */
export function orderByDependency(dependencies: Dependencies): { order: string[]; cycles: string[][] } {
  const finished = new Set<string>();
  const cycles: string[][] = [];
  for (const start of dependencies.keys()) {
    if (finished.has(start)) continue;
    const path = [{ id: start, next: 0 }];
    const depths = new Map([[start, 0]]);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const id = dependencies.get(step.id)?.[step.next++];
      if (id === undefined) {
        finished.add(step.id);
        depths.delete(step.id);
        path.pop();
      } else if (depths.has(id)) {
        if (cycles.length < MOST_CYCLES) cycles.push([...path.slice(depths.get(id)).map((entry) => entry.id), id]);
      } else if (dependencies.has(id) && !finished.has(id)) {
        depths.set(id, path.length);
        path.push({ id, next: 0 });
      }
    }
  }
  return { order: [...finished], cycles };
}

export function describeCycle(cycle: string[]): string {
  return `dependency cycle: ${cycle.join(' -> ')}`;
}
