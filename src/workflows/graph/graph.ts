import type { GraphSteps, Landing } from '../../model/graph.ts';
import { addNode, createBoard, type Node } from './board.ts';
import { openBranch } from './branch.ts';
import { catchUp } from './catch-up.ts';
import type { GraphInput, GraphResult, GraphRules } from './input.ts';
import { travel } from './lane.ts';
import type { Perform } from './messages.ts';
import { acceptLanding, leaveOut, putOut } from './outcomes.ts';
import { createScheduler, enterStage, reconsider, type Scheduler, spawn } from './scheduler.ts';
import { launch, start } from './start.ts';

/** Runs items in the order of their dependencies, and lands them one at a time on the run's branch. */
export async function runGraph(steps: GraphSteps, input: GraphInput, rules: GraphRules = {}): Promise<GraphResult> {
  const { head, landed, failure } = await catchUp(steps, input, await openBranch(steps, input, input.progress));
  if (failure) {
    const done = new Set(landed.map(({ item }) => item));
    const pending = input.items.flatMap(({ id }) => (done.has(id) ? [] : id));
    return { head, landings: landed, endings: new Map([failure]), pending };
  }
  return new Promise((resolve, fail) => {
    const perform: Perform = rules.perform ?? ((assignment, ask) => travel(steps, assignment, ask, rules.conduct));
    const board = createBoard(input.items);
    const parts = { steps, input, rules: { ...rules, perform }, board, head, fail };
    const scheduler: Scheduler = createScheduler({ ...parts, start: (node) => start(scheduler, node) });
    schedule(scheduler, landed).then(resolve, fail);
  });
}

async function schedule(scheduler: Scheduler, landed: Landing[]): Promise<GraphResult> {
  const { board, landings, endings, jobs } = scheduler;
  await restore(scheduler, landed);
  setAside(scheduler);
  await resumeBegun(scheduler);
  scheduler.open = true;
  for (const node of board.values()) reconsider(scheduler, node);
  while (jobs.length > 0) await Promise.all(jobs.splice(0));
  const pending = [...board].flatMap(([id, { status }]) => (status === 'landed' || endings.has(id) ? [] : [id]));
  return { head: scheduler.head, landings, endings, pending };
}

async function restore(scheduler: Scheduler, landed: Landing[]): Promise<void> {
  const { board, input, head } = scheduler;
  for (const addition of input.progress.added) addNode(board, addition);
  for (const node of board.values()) enterStage(scheduler, node);
  for (const landing of landed) {
    scheduler.landings.push(landing);
    await acceptLanding(scheduler, landing, head);
  }
}

function setAside(scheduler: Scheduler): void {
  const { items, manual = [], only } = scheduler.input;
  const waiting = (ids: string[]): Node[] =>
    ids.flatMap((id) => scheduler.board.get(id) ?? []).filter(({ status }) => status === 'waiting');
  for (const node of waiting(manual)) {
    const ending = { outcome: 'skipped', reason: 'It is for a person to do.' } as const;
    putOut(scheduler, node, ending, `It waits for ${node.item.id}, which is for a person to do.`);
  }
  if (only)
    for (const node of waiting(items.map(({ id }) => id).filter((id) => id !== only))) leaveOut(scheduler, node);
}

/**
 * Items that were under way replay their steps. Nothing is answered or started until all have caught up, so that a
 * failure that still stands has the effect that it had the first time.
 */
async function resumeBegun(scheduler: Scheduler): Promise<void> {
  const begun = Object.entries(scheduler.input.progress.begun).flatMap(([id, history]) => {
    const node = scheduler.board.get(id);
    return node?.status === 'waiting' ? [{ node, history }] : [];
  });
  const behind = new Set(begun.map(({ node }) => node));
  let release = (): void => {};
  const caughtUp = new Promise<void>((resolve) => {
    release = resolve;
  });
  for (const { node, history } of begun) Object.assign(node, { status: 'running', offer: history.offer });
  for (const { node, history } of begun) {
    const arrive = (): Promise<void> => {
      if (behind.delete(node) && behind.size === 0) release();
      return caughtUp;
    };
    spawn(scheduler, launch(scheduler, node, history, arrive));
  }
  if (behind.size > 0) await caughtUp;
}
