import type { GraphSteps, Landing } from '../../model/graph.ts';
import { type Board, byUrgency, isReady, type Node } from './board.ts';
import type { GraphInput, GraphRules } from './input.ts';
import type { ItemEnding, Perform } from './messages.ts';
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
  /** Starts an item that is ready. */
  start(node: Node): Promise<void>;
  /** By stage, the items that are waiting or running. Empty when there are no stages. */
  stages: Map<number, Set<Node>>;
  stacks: number;
}

export function createScheduler(
  parts: Pick<Scheduler, 'steps' | 'input' | 'rules' | 'board' | 'head' | 'fail' | 'start'>,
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
    stages: new Map(),
    stacks: 0,
  };
}

export function spawn(scheduler: Scheduler, job: Promise<unknown>): void {
  scheduler.jobs.push(job.catch(scheduler.fail));
}

/** Something that the node waits for has changed. */
export function reconsider(scheduler: Scheduler, node: Node): void {
  if (node.awaited.size === 0 || node.skip) scheduler.sleepers.get(node)?.();
  if (!scheduler.open || scheduler.starting.has(node) || !mayStart(scheduler, node)) return;
  scheduler.starting.add(node);
  spawn(scheduler, scheduler.start(node));
}

export function mayStart({ input, rules, stages }: Scheduler, node: Node): boolean {
  return isReady(node, input.earlyStart) && (rules.stageOf?.(node.item) ?? 0) <= Math.min(...stages.keys());
}

export function enterStage({ rules, stages }: Scheduler, node: Node): void {
  const stage = rules.stageOf?.(node.item);
  if (stage !== undefined) stages.set(stage, (stages.get(stage) ?? new Set()).add(node));
}

/** The last item to leave a stage opens the next. */
export function leaveStage(scheduler: Scheduler, node: Node): void {
  const { rules, stages } = scheduler;
  const stage = rules.stageOf?.(node.item) ?? 0;
  const members = stages.get(stage);
  if (!members?.delete(node) || members.size > 0) return;
  stages.delete(stage);
  for (const next of stages.get(Math.min(...stages.keys())) ?? []) reconsider(scheduler, next);
}
