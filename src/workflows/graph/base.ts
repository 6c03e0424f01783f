import { ancestorsOf, type Node } from './board.ts';
import type { Scheduler } from './scheduler.ts';

/** Each costs a merge, so a run that got ever further ahead of its landings would slow down as it went. */
const MAX_STACKED = 16;

/** The head, with the offers of all that the item waits for. Undefined when they are too many, or do not go together. */
export async function baseFor(
  scheduler: Scheduler,
  node: Node,
): Promise<{ base: string; early: string[] } | undefined> {
  const { steps, input } = scheduler;
  const { item } = node;
  const ancestors = ancestorsOf(node);
  const patches = ancestors.flatMap(({ offer }) => (offer ? [{ base: offer.base, commit: offer.commit }] : []));
  if (patches.length < ancestors.length) return undefined;
  let onto = scheduler.head;
  while (patches[0]?.base === onto) onto = patches.shift()?.commit ?? onto;
  if (patches.length > MAX_STACKED) return undefined;
  const key = `${item.id}/stack-${input.resumes}-${scheduler.stacks++}`;
  const base = patches.length > 0 ? await steps.stack({ key, item, onto, patches }) : onto;
  return base ? { base, early: ancestors.map((ancestor) => ancestor.item.id) } : undefined;
}
