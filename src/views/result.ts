import type { Outcome } from '../model/decision.ts';
import { turnsUsed } from '../model/item-state.ts';
import { costOf } from '../model/ledger.ts';
import type { RunKind } from '../model/run.ts';
import { headOf, outcomeOf, type RunState } from '../model/state.ts';
import { KIND_VIEWS } from './kinds.ts';

/** What `--json` prints. */
export interface RunResult {
  id: string;
  kind: RunKind;
  title: string;
  outcome: Outcome;
  message?: string;
  branch: string;
  base: string;
  commit: string;
  worktree: string;
  turns: number;
  agentCalls: number;
  /** Null when no agent said what it cost. */
  costUsd: number | null;
  /** Tokens whose cost is not in `costUsd`. */
  unpricedTokens?: number;
  items: object[];
}

export function resultOf(state: RunState): RunResult {
  const { id, kind, title, outcome, message, branch, base, worktree, ledger } = state;
  const items = [...state.items.values()].map((item) => ({
    id: item.item.id,
    outcome: outcomeOf(state, item),
    turns: turnsUsed(item),
  }));
  return {
    ...{ id, kind, title, outcome, message, branch, base, commit: headOf(state), worktree },
    turns: items.reduce((sum, { turns }) => sum + turns, 0),
    agentCalls: ledger.run.calls,
    costUsd: costOf(ledger.run),
    unpricedTokens: ledger.run.unpricedTokens || undefined,
    items: KIND_VIEWS[kind].resultItems?.(state) ?? items,
  };
}
