import { type ItemState, turnsUsed } from '../model/item-state.ts';
import { outcomeOf, type RunState } from '../model/state.ts';
import { oneLine } from '../model/text.ts';

/** The `autobuild_state` block of a task's frontmatter. */
export function taskStateOf(state: RunState, item: ItemState): Record<string, unknown> {
  const time = (at: number): string => new Date(at).toISOString();
  const turns = item.turns.flatMap(({ number, decision, decidedAt = state.updatedAt }) => {
    if (!decision) return [];
    const approved = decision.kind === 'approved';
    const feedback = approved ? {} : { feedback: oneLine(decision.summary) };
    return [{ turn: number, decision: approved ? 'approve' : decision.kind, ...feedback, timestamp: time(decidedAt) }];
  });
  return {
    outcome: outcomeOf(state, item),
    current_turn: turnsUsed(item),
    max_turns: item.item.limits.maxTurns,
    branch: state.branch,
    worktree_path: `.guardkit/worktrees/${state.id}`,
    started_at: time(item.startedAt ?? state.startedAt),
    last_updated: time(state.updatedAt),
    turns,
  };
}
