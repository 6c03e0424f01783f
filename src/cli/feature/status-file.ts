import { messageOf } from '../../model/fault.ts';
import type { Feature } from '../../project/feature.ts';
import { featureWriter } from '../../project/feature-status.ts';
import type { Run } from '../../runs/run.ts';
import { entryStateOf, featureStateOf } from '../../views/feature-state.ts';
import type { Standings } from './selection.ts';

/** Keeps the statuses in the feature file up to date. Tasks that are not this run's work are left as they are. */
export function watchFeatureFile(run: Run, root: string, feature: Feature, standings: Standings): void {
  const { state } = run;
  const writer = featureWriter(root, feature.file);
  const ours = new Set([...standings].flatMap(([id, standing]) => (['open', 'landed'].includes(standing) ? id : [])));

  function write(ids: Iterable<string>, whole: boolean): void {
    const entries = [...ids].flatMap((id) => {
      const item = ours.has(id) && state.items.get(id);
      return item ? [[id, entryStateOf(item)] as const] : [];
    });
    try {
      writer({ ...(whole && featureStateOf(state, [...standings.keys()])), tasks: Object.fromEntries(entries) });
    } catch (error) {
      run.emit({ type: 'notice', level: 'warning', text: `${feature.file} could not be updated: ${messageOf(error)}` });
    }
  }

  // All are written as the run begins too: it may start afresh, or a kill may have come before the last write.
  let begun = false;
  run.subscribe((event) => {
    if (event.type === 'run.ended' || (event.type === 'run.advanced' && !begun)) {
      begun = true;
      write(ours, true);
    } else if ((event.type === 'item.started' || event.type === 'item.ended') && ours.has(event.item)) {
      write([event.item], false);
    }
  });
}
