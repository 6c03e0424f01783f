import { baseFor } from './base.ts';
import type { Node } from './board.ts';
import { land } from './branch.ts';
import type { Reply, Request } from './messages.ts';
import { add } from './outcomes.ts';
import { reconsider, type Scheduler } from './scheduler.ts';

/** The scheduler's side of what passes between it and an item. */
export async function answer(scheduler: Scheduler, node: Node, request: Request): Promise<Reply> {
  const { steps, input, slots, queue } = scheduler;
  switch (request.type) {
    case 'slot':
      if (!node.skip) await slots.enter(node);
      break;
    case 'base': {
      // Only its dependencies, or a person who asked it to try again, can have changed what it needs.
      const needs = node.dependencies.size > 0 || node.item.id in input.revisions;
      const newest = needs ? await baseFor(scheduler, node) : undefined;
      return { head: newest?.base ?? request.base };
    }
    case 'offer':
      Object.assign(node, { offer: request.offer, offering: true });
      for (const dependent of node.dependents) reconsider(scheduler, dependent);
      if (!input.reviewsTakeSlots) slots.leave(node);
      else if (!node.skip) await slots.enter(node);
      break;
    case 'withdraw':
      node.offering = false;
      queue.leave(node);
      break;
    case 'queue':
      await enterQueue(scheduler, node);
      break;
    case 'land': {
      const { landed, head } = await land(steps, input, request.landing);
      if (landed) scheduler.landings.push(request.landing);
      else scheduler.head = head;
      return { head };
    }
    case 'add': {
      const { addition } = request;
      await steps.record({ key: `${addition.item.id}/added`, milestone: { type: 'item.added', addition } });
      await add(scheduler, addition);
      break;
    }
  }
  return node.skip ? { skip: node.skip } : { head: scheduler.head };
}

/** It may gain a dependency while it stands in the line, and then steps out again. */
async function enterQueue(scheduler: Scheduler, node: Node): Promise<void> {
  const { queue, slots, sleepers } = scheduler;
  while (!node.skip) {
    if (node.awaited.size === 0) await queue.enter(node);
    if (node.awaited.size === 0 || node.skip) return;
    queue.leave(node);
    slots.leave(node);
    await new Promise<void>((wake) => sleepers.set(node, wake));
    sleepers.delete(node);
  }
}
