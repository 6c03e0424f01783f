import { orderByDependency } from '../../model/dependencies.ts';
import type { Addition, Offer } from '../../model/graph.ts';
import type { Item } from '../../model/item.ts';

/** An item as the scheduler sees it. */
export interface Node {
  item: Item;
  /** `waiting` has not been started; `out` will not land in this invocation. */
  status: 'waiting' | 'running' | 'landed' | 'out';
  dependencies: Set<Node>;
  /** Its dependencies that have not landed. */
  awaited: Set<Node>;
  dependents: Set<Node>;
  /** The length of the longest path from it to the end. */
  rank: number;
  position: number;
  /** Its last offer. `offering` until that is sent back. */
  offer?: Offer;
  offering?: boolean;
  /** Its dependencies' offers do not go together, so it starts only once they have landed. */
  clashed?: boolean;
  /** Why it cannot land, once something that it waits for is out. */
  skip?: string;
}

export type Board = Map<string, Node>;

/** A dependency that is not among the items counts as met. */
export function createBoard(items: Item[]): Board {
  const board: Board = new Map(items.map((item, position) => [item.id, nodeOf(item, position)]));
  for (const node of board.values()) linkListed(board, node);
  const { order } = orderByDependency(new Map(items.map(({ id, dependencies = [] }) => [id, dependencies])));
  for (const node of named(board, order.reverse())) rank(node);
  return board;
}

/** Undefined when the board has it already. */
export function addNode(board: Board, { item, delays = [], follows }: Addition): Node | undefined {
  const known = board.get(item.id);
  const node = known ?? nodeOf(item, board.size);
  const followers = [...(board.get(follows ?? '')?.dependents ?? [])];
  board.set(item.id, node);
  linkListed(board, node);
  const upstream = new Set(ancestorsOf(node));
  for (const later of [...named(board, delays), ...followers]) {
    if (later !== node && later.status !== 'landed' && !upstream.has(later)) link(later, node);
  }
  rank(node);
  return known ? undefined : node;
}

export function markLanded(node: Node): void {
  node.status = 'landed';
  for (const dependent of node.dependents) dependent.awaited.delete(node);
}

export function isReady(node: Node, earlyStart: boolean): boolean {
  if (node.status !== 'waiting') return false;
  if (!earlyStart || node.clashed) return node.awaited.size === 0;
  for (const dependency of node.awaited) if (!dependency.offering) return false;
  return true;
}

/** All that it waits for, however indirectly, and that has not landed. Each comes after its own dependencies. */
export function ancestorsOf(node: Node): Node[] {
  const found = new Map([[node.item.id, node]]);
  for (const next of found.values()) for (const other of next.awaited) found.set(other.item.id, other);
  const waits = [...found].map(([id, { awaited }]) => [id, [...awaited].map(({ item }) => item.id)] as const);
  return named(found, orderByDependency(new Map(waits)).order).filter((other) => other !== node);
}

/** Marks all that waits for a node, however indirectly, and returns those that were not marked before. */
export function skipDependents(node: Node, reason: string): Node[] {
  const reached = [node];
  for (const next of reached) {
    for (const dependent of next.dependents) {
      if (dependent.skip || dependent.status === 'landed') continue;
      dependent.skip = reason;
      reached.push(dependent);
    }
  }
  return reached.slice(1);
}

/** Work that is under way comes first, since other work waits for it to land. Then the longest remaining path. */
export function byUrgency(one: Node, other: Node): number {
  const underWay = Number(other.status === 'running') - Number(one.status === 'running');
  return underWay || other.rank - one.rank || one.position - other.position;
}

function nodeOf(item: Item, position: number): Node {
  const links = { dependencies: new Set<Node>(), awaited: new Set<Node>(), dependents: new Set<Node>() };
  return { item, status: 'waiting', rank: 1, position, ...links };
}

function linkListed(board: Board, node: Node): void {
  for (const dependency of named(board, node.item.dependencies ?? [])) link(node, dependency);
}

function link(node: Node, dependency: Node): void {
  node.dependencies.add(dependency);
  dependency.dependents.add(node);
  if (dependency.status !== 'landed') node.awaited.add(dependency);
}

function rank(node: Node): void {
  for (const dependent of node.dependents) node.rank = Math.max(node.rank, dependent.rank + 1);
}

function named(board: Board, ids: string[]): Node[] {
  return ids.flatMap((id) => board.get(id) ?? []);
}
