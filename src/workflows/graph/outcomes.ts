import type { Addition, Landing } from '../../model/graph.ts';
import { recordEnding } from '../item.ts';
import { addNode, markLanded, type Node, skipDependents } from './board.ts';
import type { ItemEnding } from './messages.ts';
import { enterStage, leaveStage, reconsider, type Scheduler, spawn } from './scheduler.ts';

// What a landing, a failure or a new item means for the rest of the graph.

/** Dependents hear of a landing only after the hook, which may give them more to wait for. */
export async function acceptLanding(scheduler: Scheduler, landing: Landing, head = landing.commit): Promise<void> {
  const { steps, rules, board, landings } = scheduler;
  const node = board.get(landing.item);
  if (node) spawn(scheduler, steps.retire({ key: `${landing.item}/retire`, item: node.item }));
  for (const addition of (await rules.afterLanding?.(landing, landings, head)) ?? []) await add(scheduler, addition);
  scheduler.head = head;
  if (!node) return;
  node.offer = landing;
  markLanded(node);
  leaveStage(scheduler, node);
  for (const dependent of node.dependents) reconsider(scheduler, dependent);
}

export async function add(scheduler: Scheduler, addition: Addition): Promise<void> {
  const { item } = addition;
  await scheduler.steps.record({ key: `${item.id}/planned`, milestone: { type: 'item.planned', item } });
  const node = addNode(scheduler.board, addition);
  if (!node) return;
  enterStage(scheduler, node);
  const lost = [...node.awaited].find(({ status, skip }) => status === 'out' || skip);
  if (lost) putOut(scheduler, node, { outcome: 'skipped', reason: lost.skip ?? `${lost.item.id} did not land.` });
  else if (scheduler.stopped) leaveOut(scheduler, node);
  else reconsider(scheduler, node);
}

/** The item ends without landing, and takes with it all that waits for it. */
export function putOut(scheduler: Scheduler, node: Node, ending: ItemEnding, why?: string): void {
  const reason = why ?? node.skip ?? `It waits for ${node.item.id}, which ended ${ending.outcome}.`;
  end(scheduler, node, ending);
  for (const dependent of skipDependents(node, reason)) {
    if (dependent.status === 'waiting') end(scheduler, dependent, { outcome: 'skipped', reason });
    reconsider(scheduler, dependent);
  }
  if (ending.outcome === 'skipped' || !scheduler.input.stopOnFailure || scheduler.stopped) return;
  scheduler.stopped = true;
  for (const other of scheduler.board.values()) if (other.status === 'waiting') leaveOut(scheduler, other);
}

/** It is not started, and stays pending. Only an item that is under way can be kept waiting by it. */
export function leaveOut(scheduler: Scheduler, node: Node): void {
  node.status = 'out';
  scheduler.slots.leave(node);
  leaveStage(scheduler, node);
  const reason = `It waits for ${node.item.id}, which was not started.`;
  for (const dependent of skipDependents(node, reason)) reconsider(scheduler, dependent);
}

function end(scheduler: Scheduler, node: Node, ending: ItemEnding): void {
  const { steps, input } = scheduler;
  Object.assign(node, { status: 'out', offering: false });
  scheduler.slots.leave(node);
  leaveStage(scheduler, node);
  scheduler.endings.set(node.item.id, ending);
  spawn(scheduler, recordEnding(steps, node.item, { ...ending, key: `${node.item.id}/ended-${input.resumes}` }));
}
