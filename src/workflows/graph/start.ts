import type { GraphSteps } from '../../model/graph.ts';
import { type Item, withBriefing } from '../../model/item.ts';
import { bullets, oneLine } from '../../model/text.ts';
import { ancestorsOf, type Node } from './board.ts';

const MAX_DEPENDENCIES = 20;
const MAX_NOTES = 10;

/** The head, with the offers of all that the item waits for. Undefined when they do not go together. */
export async function baseFor(
  steps: GraphSteps,
  node: Node,
  { head, key }: { head: string; key: string },
): Promise<{ base: string; early: string[] } | undefined> {
  const ancestors = ancestorsOf(node);
  const patches = ancestors.flatMap(({ offer }) => (offer ? [{ base: offer.base, commit: offer.commit }] : []));
  if (patches.length < ancestors.length) return undefined;
  let onto = head;
  while (patches[0]?.base === onto) onto = patches.shift()?.commit ?? onto;
  const base = patches.length > 0 ? await steps.stack({ key, item: node.item, onto, patches }) : onto;
  return base ? { base, early: ancestors.map(({ item }) => item.id) } : undefined;
}

/** The player hears what its dependencies were, and what their players left for it. The coach does not. */
export function briefed({ item, dependencies }: Node): Item {
  const entries = [...dependencies]
    .slice(-MAX_DEPENDENCIES)
    .map(({ item: { id, title }, offer }) =>
      [`${id}: ${oneLine(title)}`, bullets(offer?.notes.slice(-MAX_NOTES) ?? [])].filter(Boolean).join('\n'),
    );
  if (entries.length === 0) return item;
  return withBriefing(item, 'player', [{ heading: 'Finished work that this builds on', text: bullets(entries) }]);
}
