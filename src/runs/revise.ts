import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { Item } from '../model/item.ts';
import { type ItemState, lastDecision } from '../model/item-state.ts';
import type { Revision } from '../model/run.ts';
import type { Settings } from '../model/settings.ts';
import type { RunState } from '../model/state.ts';
import type { Host } from '../steps/context.ts';
import { snapshotItem, worktreeOf } from '../steps/worktrees.ts';
import { isAncestor, resolveCommit, treeOf } from '../workspace/commits.ts';
import type { Run } from './run.ts';

/**
 * Before a run resumes: takes up what the person changed in the tasks, the configuration and the worktrees, and lets
 * items that gave up try again. `items` are as they now read; an item that the workflow made is taken as it was.
 */
export async function reviseItems(run: Run, host: Host, items: Item[]): Promise<void> {
  const current = new Map(items.map((item) => [item.id, item]));
  for (const [id, earlier] of run.state.items) {
    if (earlier.landed || earlier.outcome === 'pending') continue;
    const item = current.get(id) ?? earlier.item;
    const changes = changesTo(run.state, host.settings, earlier.item, item);
    const retries = triesAgain(run.state, host.settings, earlier, item);
    // An interrupted player finds the worktree as it is now, and its work is checked anyway.
    if (earlier.playing && changes.length === 0) continue;
    const { commit: recorded } = earlier;
    const base = await currentBase(run.state, host, earlier);
    const commit = base && (await currentWork(host, item, base, recorded));
    if (commit && recorded && !earlier.playing && (await differ(host, commit, recorded))) changes.push('the worktree');
    if (base !== earlier.base) changes.push('its base');
    if (changes.length === 0 && !retries) continue;
    const reopened = gainedNote(run.state, earlier.item, item);
    run.emit({ type: 'item.revised', item: id, revision: { ...revisionOf(earlier, changes, reopened), base, commit } });
    const text = reopened
      ? 'takes up your note as a new criterion'
      : changes.length
        ? `is checked again, because ${changes.join(' and ')} changed`
        : 'tries again';
    run.emit({ type: 'notice', level: 'info', item: id, text: `${id} ${text}.` });
  }
}

/** A limit below the turns already taken would end the replay before the work that the branch holds. */
export function withTurnsTaken(item: Item, earlier: ItemState | undefined): Item {
  const taken = earlier ? (earlier.turns.at(-1)?.number ?? 0) - extraTurns(earlier) : 0;
  return { ...item, limits: { ...item.limits, maxTurns: Math.max(item.limits.maxTurns, taken) } };
}

const TASK = 'the task';

function changesTo(state: RunState, settings: Settings, before: Item, after: Item): string[] {
  const essence = ({ title, description, criteria, profile, mode, limits }: Item): unknown => [
    title,
    description,
    criteria,
    profile,
    mode,
    limits.maxFixes,
  ];
  const checks = ({ project }: Settings): unknown => ({ ...project, sandbox: { ...project.sandbox, enabled: true } });
  return [
    ...(same(essence(before), essence(after)) ? [] : [TASK]),
    ...(same(checks(state.settings), checks(settings)) ? [] : ['autobuild.yaml']),
  ];
}

/** A person who resumes a blocked item has removed the obstacle. A stall needs something to be different. */
function triesAgain(state: RunState, settings: Settings, earlier: ItemState, item: Item): boolean {
  if (earlier.outcome !== 'stalled') return earlier.outcome === 'blocked' || earlier.outcome === 'error';
  return item.limits.maxTurns > earlier.item.limits.maxTurns || !same(state.settings.agents, settings.agents);
}

function gainedNote({ steering }: RunState, before: Item, after: Item): boolean {
  const holds = (item: Item, note: string): boolean => item.criteria.some(({ text }) => text === note);
  return steering.some(({ note }) => holds(after, note) && !holds(before, note));
}

/** A person who rebased a task's branch, or merged into it, has moved its base. What came with that is not its work. */
async function currentBase(
  { kind, branch, target }: RunState,
  { workspace: { repository } }: Host,
  { base, commit }: ItemState,
): Promise<string | undefined> {
  if (kind !== 'task' || !target || !base || !commit) return base;
  const tip = await resolveCommit(repository, `refs/heads/${branch}`);
  if (!tip || tip === commit) return base;
  const shared = await repository.git(['merge-base', tip, `refs/heads/${target}`], { allowExit: [1, 128] });
  const moved =
    shared && (await isAncestor(repository, base, shared)) && !(await isAncestor(repository, commit, shared));
  return moved ? shared : base;
}

/** What is in the worktree now, or on its branch when the worktree has gone. */
async function currentWork({ workspace }: Host, item: Item, base: string, recorded = base): Promise<string> {
  const worktree = worktreeOf(workspace, item);
  if (!existsSync(worktree.path)) {
    const tip = await resolveCommit(workspace.repository, `refs/heads/${worktree.branch}`);
    await worktree.moveTo(tip ?? recorded);
  }
  return snapshotItem(workspace, item, base);
}

async function differ({ workspace }: Host, one: string, other: string): Promise<boolean> {
  return one !== other && (await treeOf(workspace.repository, one)) !== (await treeOf(workspace.repository, other));
}

function revisionOf(earlier: ItemState, changes: string[], reopened: boolean): Omit<Revision, 'base' | 'commit'> {
  const last =
    earlier.turns.findLast(({ plays }) => plays.some(({ status }) => status !== 'broken')) ??
    earlier.turns.findLast(({ evidence }) => evidence);
  const taken = last?.number ?? 0;
  const decided = last?.decision !== undefined && last.decision.kind !== 'error';
  // The next turn is due when there is nothing new to look at, or when it had already begun.
  const playsNext = !last || reopened || (decided && (changes.length === 0 || earlier.playing));
  return {
    number: (earlier.revision?.number ?? 0) + 1,
    turn: playsNext ? taken + 1 : taken,
    begin: playsNext ? 'play' : decided ? 'recheck' : 'check',
    feedback: reopened
      ? { points: ['The person added a criterion, the last one above. Meet it too.'] }
      : lastDecision(earlier)?.feedback,
    notes: [...new Set(earlier.turns.flatMap(({ plays }) => plays.flatMap(({ notes }) => notes)))],
    design: changes.includes(TASK) ? undefined : earlier.design,
    escalated: earlier.outcome === 'stalled',
    extraTurns: reopened ? taken : extraTurns(earlier),
  };
}

function extraTurns({ turns, revision }: ItemState): number {
  const since = turns.filter(({ number }) => number >= (revision?.turn ?? 0));
  return (revision?.extraTurns ?? 0) + since.filter(({ decision }) => decision?.feedback?.free).length;
}

/** As the journal would hold them, so that a key that is undefined equals one that is absent. */
function same(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(one)), JSON.parse(JSON.stringify(other)));
}
