import type { History } from '../../model/graph-progress.ts';
import { type Item, withBriefing } from '../../model/item.ts';
import { bullets, oneLine } from '../../model/text.ts';
import { answer } from './answers.ts';
import { baseFor } from './base.ts';
import type { Node } from './board.ts';
import { acceptLanding, putOut } from './outcomes.ts';
import { mayStart, reconsider, type Scheduler } from './scheduler.ts';

const MAX_DEPENDENCIES = 20;
const MAX_NOTES = 10;

/** The base is chosen only once there is a slot, so that it is the newest. */
export async function start(scheduler: Scheduler, node: Node): Promise<void> {
  const { steps, slots } = scheduler;
  const { id } = node.item;
  const ready = (await slots.enter(node)) && mayStart(scheduler, node);
  const footing = ready && (await baseFor(scheduler, node));
  scheduler.starting.delete(node);
  if (!footing || node.status !== 'waiting') {
    if (ready) node.clashed = true;
    slots.leave(node);
    return reconsider(scheduler, node);
  }
  node.status = 'running';
  await steps.record({ key: `${id}/started`, milestone: { type: 'item.started', item: id, ...footing } });
  await launch(scheduler, node, { base: footing.base, turns: {} });
}

/** `arrive` is called, and waited for, when the item has something to ask or has ended. */
export async function launch(
  scheduler: Scheduler,
  node: Node,
  { base, turns }: History,
  arrive?: () => Promise<void>,
): Promise<void> {
  const { id } = node.item;
  const assignment = { item: briefed(node), base, revision: scheduler.input.revisions[id], turns };
  const ending = await scheduler.rules.perform(assignment, async (request) => {
    await arrive?.();
    return answer(scheduler, node, request);
  });
  const landing = scheduler.landings.at(-1);
  if (landing?.item === id) await acceptLanding(scheduler, landing);
  else putOut(scheduler, node, ending);
  scheduler.slots.leave(node);
  scheduler.queue.leave(node);
  await arrive?.();
}

/** The player hears what its dependencies were, and what their players left for it. The coach does not. */
function briefed({ item, dependencies }: Node): Item {
  const entries = [...dependencies]
    .slice(-MAX_DEPENDENCIES)
    .map(({ item: { id, title }, offer }) =>
      [`${id}: ${oneLine(title)}`, bullets(offer?.notes.slice(-MAX_NOTES) ?? [])].filter(Boolean).join('\n'),
    );
  if (entries.length === 0) return item;
  return withBriefing(item, 'player', [{ heading: 'Finished work that this builds on', text: bullets(entries) }]);
}
