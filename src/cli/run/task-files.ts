import { resolve } from 'node:path';
import { messageOf } from '../../model/fault.ts';
import { writeTaskState } from '../../project/task-state.ts';
import type { Run } from '../../runs/run.ts';
import { taskStateOf } from '../../views/task-state.ts';

/** Keeps `autobuild_state` up to date in the file of each task that has begun. */
export function watchTaskFiles(run: Run, root: string): void {
  const { state } = run;
  const begun = new Set<string>();

  function write(id: string): void {
    const item = state.items.get(id);
    if (!item?.item.file || item.outcome === 'pending') return;
    try {
      writeTaskState(resolve(root, item.item.file), taskStateOf(state, item));
    } catch (error) {
      run.emit({
        type: 'notice',
        level: 'warning',
        text: `${item.item.file} could not be updated: ${messageOf(error)}`,
      });
    }
  }

  run.subscribe((event) => {
    if (event.type === 'agent.started' && event.item && !begun.has(event.item)) {
      begun.add(event.item);
      // The agent need not wait for it.
      setImmediate(write, event.item);
    } else if (event.type === 'item.ended' && (begun.delete(event.item) || state.items.get(event.item)?.startedAt))
      write(event.item);
    else if (event.type === 'turn.decided' && event.decision.kind === 'feedback') write(event.item);
    else if (event.type === 'run.ended') begun.forEach(write);
  });
}
