import type { Addition, GraphSteps, Landing } from '../../model/graph.ts';
import type { History } from '../../model/graph-progress.ts';
import { recordEnding } from '../item.ts';
import { addNode, type Board, byUrgency, isReady, markLanded, type Node, skipDependents } from './board.ts';
import { land } from './branch.ts';
import type { GraphInput, GraphRules } from './input.ts';
import type { ItemEnding, Perform, Reply, Request } from './messages.ts';
import { baseFor, briefed } from './start.ts';
import { createTurnstile, type Turnstile } from './turnstile.ts';

/** What one invocation of a graph knows and decides. */
export interface Scheduler {
  steps: GraphSteps;
  input: GraphInput;
  rules: GraphRules & { perform: Perform };
  board: Board;
  head: string;
  /** In order, those of earlier invocations too. */
  landings: Landing[];
  endings: Map<string, ItemEnding>;
  slots: Turnstile<Node>;
  queue: Turnstile<Node>;
  /** Wakes an approved item that waits for its dependencies. */
  sleepers: Map<Node, () => void>;
  /** Items that are being given a base. */
  starting: Set<Node>;
  /** Nothing starts before all that earlier invocations did is known. */
  open: boolean;
  stopped: boolean;
  /** Everything that has been set going and is not yet known to have ended. */
  jobs: Promise<unknown>[];
  /** Ends the graph with a job's error. */
  fail(error: unknown): void;
  stacks: number;
}

export function createScheduler(
  parts: Pick<Scheduler, 'steps' | 'input' | 'rules' | 'board' | 'head' | 'fail'>,
): Scheduler {
  return {
    ...parts,
    landings: [],
    endings: new Map(),
    slots: createTurnstile(parts.input.maxParallel, byUrgency),
    queue: createTurnstile(1),
    sleepers: new Map(),
    starting: new Set(),
    open: false,
    stopped: false,
    jobs: [],
    stacks: 0,
  };
}

export function spawn(scheduler: Scheduler, job: Promise<unknown>): void {
  scheduler.jobs.push(job.catch(scheduler.fail));
}

/** Something that the node waits for has changed. */
export function reconsider(scheduler: Scheduler, node: Node): void {
  if (node.awaited.size === 0 || node.skip) scheduler.sleepers.get(node)?.();
  if (!scheduler.open || scheduler.starting.has(node) || !isReady(node, scheduler.input.earlyStart)) return;
  scheduler.starting.add(node);
  spawn(scheduler, start(scheduler, node));
}

/** The base is chosen only once there is a slot, so that it is the newest. */
async function start(scheduler: Scheduler, node: Node): Promise<void> {
  const { steps, input, slots } = scheduler;
  const { id } = node.item;
  const ready = (await slots.enter(node)) && isReady(node, input.earlyStart);
  const key = `${id}/stack-${input.resumes}-${scheduler.stacks++}`;
  const footing = ready && (await baseFor(steps, node, { head: scheduler.head, key }));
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

async function answer(scheduler: Scheduler, node: Node, request: Request): Promise<Reply> {
  const { steps, input, slots, queue } = scheduler;
  switch (request.type) {
    case 'slot':
      if (!node.skip) await slots.enter(node);
      break;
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

/** Dependents hear of a landing only after the hook, which may give them more to wait for. */
export async function acceptLanding(scheduler: Scheduler, landing: Landing): Promise<void> {
  const { steps, rules, board, landings } = scheduler;
  const node = board.get(landing.item);
  if (node) spawn(scheduler, steps.retire({ key: `${landing.item}/retire`, item: node.item }));
  for (const addition of (await rules.afterLanding?.(landing, landings)) ?? []) await add(scheduler, addition);
  scheduler.head = landing.commit;
  if (!node) return;
  node.offer = landing;
  markLanded(node);
  for (const dependent of node.dependents) reconsider(scheduler, dependent);
}

export async function add(scheduler: Scheduler, addition: Addition): Promise<void> {
  const { item } = addition;
  await scheduler.steps.record({ key: `${item.id}/planned`, milestone: { type: 'item.planned', item } });
  const node = addNode(scheduler.board, addition);
  if (!node) return;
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
  const reason = `It waits for ${node.item.id}, which was not started.`;
  for (const dependent of skipDependents(node, reason)) reconsider(scheduler, dependent);
}

function end(scheduler: Scheduler, node: Node, ending: ItemEnding): void {
  const { steps, input } = scheduler;
  Object.assign(node, { status: 'out', offering: false });
  scheduler.slots.leave(node);
  scheduler.endings.set(node.item.id, ending);
  spawn(scheduler, recordEnding(steps, node.item, { ...ending, key: `${node.item.id}/ended-${input.resumes}` }));
}
