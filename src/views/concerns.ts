import { buildStateOf } from '../model/build-state.ts';
import type { ItemState } from '../model/item-state.ts';
import { someOf } from '../model/names.ts';
import type { RunState } from '../model/state.ts';
import { type Attention, attentionOf } from './attention.ts';

/** Something about a whole run that needs a human eye. */
export interface Concern extends Omit<Attention, 'kind'> {
  kind: Attention['kind'] | 'visual' | 'limitation' | 'warning';
  /** The items that it is true of. Empty in a run of one item. */
  items: string[];
}

/** In the order in which they are shown. */
export const CONCERN_NAMES: Record<Concern['kind'], string> = {
  question: 'Question',
  limitation: 'Left unmet',
  visual: 'Not seen',
  assumption: 'Assumption',
  unknown: 'Not checked',
  warning: 'Warning',
};

/** What many items share is said once. `unseen` are the styles, markup and assets that no browser looked at. */
export function concernsOf(state: RunState, unseen: string[]): Concern[] {
  const { sprints } = buildStateOf(state);
  const found = new Map<string, Concern>();
  const add = (concern: Omit<Concern, 'items'>, item?: string): void => {
    const key = JSON.stringify(concern);
    const known = found.get(key) ?? { ...concern, items: [] };
    if (item && state.kind !== 'task') known.items.push(item);
    found.set(key, known);
  };
  for (const item of keptItems(state)) {
    const { id } = item.item;
    for (const attention of attentionOf(item)) add(attention, id);
    for (const text of sprints.get(id)?.handoff?.limitations ?? []) add({ kind: 'limitation', text }, id);
  }
  if (unseen.length > 0)
    add({ kind: 'visual', text: `Styles, markup or assets changed, and no browser looked: ${someOf(unseen, 6)}` });
  for (const { level, text, item } of state.notices.values()) {
    if (level === 'warning' || level === 'error') add({ kind: 'warning', text }, item);
  }
  const order = Object.keys(CONCERN_NAMES);
  return [...found.values()].sort((one, other) => order.indexOf(one.kind) - order.indexOf(other.kind));
}

/** All but those whose work was thrown away, or never done. */
export function keptItems({ items }: RunState): ItemState[] {
  return [...items.values()].filter(({ outcome }) => outcome !== 'skipped');
}
