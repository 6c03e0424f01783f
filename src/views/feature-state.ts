import { type Outcome, succeeded } from '../model/decision.ts';
import { type ItemState, turnsUsed } from '../model/item-state.ts';
import type { RunState } from '../model/state.ts';

type Values = Record<string, unknown>;

/** In GuardKit's words. Any other outcome is `failed`. */
const TASK_STATUS: Partial<Record<Outcome, string>> = {
  pending: 'pending',
  running: 'in_progress',
  approved: 'completed',
  skipped: 'skipped',
};

/** The keys that a run keeps in a task's entry of the feature file. */
export function entryStateOf(item: ItemState): Values {
  const { outcome, startedAt, endedAt } = item;
  const status = TASK_STATUS[outcome] ?? 'failed';
  if (!startedAt) return { status };
  return {
    status,
    turns_completed: turnsUsed(item),
    started_at: time(startedAt),
    completed_at: endedAt && outcome === 'approved' ? time(endedAt) : undefined,
  };
}

/** The feature's own status, and its `execution` block. */
export function featureStateOf(state: RunState, taskIds: string[]): { feature: Values; execution: Values } {
  const statuses = taskIds.map((id) => TASK_STATUS[state.items.get(id)?.outcome ?? 'pending'] ?? 'failed');
  const completed = statuses.filter((status) => status === 'completed').length;
  const status = featureStatus(state, completed === taskIds.length);
  return {
    feature: { status },
    execution: {
      started_at: time(state.startedAt),
      completed_at: status === 'completed' ? time(state.updatedAt) : undefined,
      worktree_path: `.guardkit/worktrees/${state.id}`,
      total_turns: [...state.items.values()].reduce((sum, item) => sum + turnsUsed(item), 0),
      tasks_completed: completed,
      tasks_failed: statuses.filter((each) => each === 'failed').length,
      last_updated: time(state.updatedAt),
    },
  };
}

/** `paused` is all that ended early without a task failing. */
function featureStatus({ outcome, items }: RunState, allCompleted: boolean): string {
  if (outcome === 'running') return 'in_progress';
  if (succeeded(outcome) && allCompleted) return 'completed';
  return [...items.values()].some((item) => !TASK_STATUS[item.outcome]) ? 'failed' : 'paused';
}

function time(at: number): string {
  return new Date(at).toISOString();
}
