import type { Addition, Bounce, Divergence, Landing, Offer } from './graph.ts';
import type { RunState } from './state.ts';

/** What an item did before the run was resumed. It replays that part without troubling the scheduler. */
export interface History {
  base: string;
  offer?: Offer;
  /** How far each turn got, by its key. */
  turns: Record<string, { returned: boolean; bounce?: Bounce }>;
}

/** Where a graph stood when its run was resumed. The scheduler starts from this, and is never replayed. */
export interface Progress {
  /** Left out until the branch has been made. */
  head?: string;
  /** In the order in which they landed. */
  landed: Landing[];
  /** A landing that began, and that is not known to have finished. */
  unfinished?: Landing;
  begun: Record<string, History>;
  added: Addition[];
  divergence?: Divergence;
}

export function progressOf(state: Pick<RunState, 'milestones' | 'commit'>): Progress {
  const progress: Progress = { head: state.commit, landed: [], begun: {}, added: [] };
  const begun = new Map<string, History>();
  for (const milestone of state.milestones) {
    const history = 'item' in milestone && typeof milestone.item === 'string' ? begun.get(milestone.item) : undefined;
    switch (milestone.type) {
      case 'item.started':
        begun.set(milestone.item, { base: milestone.base, turns: {} });
        break;
      case 'item.offered': {
        const { key, base, commit, notes } = milestone;
        if (!history) break;
        history.turns[key] = { returned: false };
        history.offer = { base, commit, notes };
        break;
      }
      case 'item.returned':
        if (history) history.turns[milestone.key] = { returned: true, bounce: milestone.bounce };
        break;
      case 'item.landing':
        progress.unfinished = milestone;
        break;
      case 'item.landed':
        if (progress.unfinished) progress.landed.push(progress.unfinished);
        progress.unfinished = undefined;
        begun.delete(milestone.item);
        break;
      case 'item.added':
        progress.added.push(milestone.addition);
        break;
      case 'run.diverged':
        progress.divergence = milestone;
        break;
    }
  }
  return { ...progress, begun: Object.fromEntries(begun) };
}
