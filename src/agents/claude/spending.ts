import type { ModelUsage, Query, SDKPartialAssistantMessage } from '@anthropic-ai/claude-agent-sdk';
import type { Supervisor } from '../supervise.ts';

const TOKEN_KINDS = ['input_tokens', 'cache_creation_input_tokens', 'output_tokens'] as const;

type Totals = Record<string, ModelUsage>;

export interface Spending {
  /** What a continued conversation had cost before this call. */
  startFrom(totals: Totals): void;
  countTokens(event: SDKPartialAssistantMessage['event']): void;
  countCost(totals: Totals): void;
}

/** The program gives running totals: tokens for each message, cost for the whole conversation. We report the rises. */
export function trackSpending(supervisor: Supervisor): Spending {
  const costs = new Map<string, number>();
  const tokens = new Map<string, number>();
  return {
    startFrom(totals) {
      for (const [model, { costUSD }] of Object.entries(totals)) costs.set(model, costUSD);
    },
    countTokens(event) {
      if (event.type !== 'message_start' && event.type !== 'message_delta') return;
      if (event.type === 'message_start') tokens.clear();
      const usage = event.type === 'message_start' ? event.message.usage : event.usage;
      supervisor.spend({ tokens: TOKEN_KINDS.reduce((sum, kind) => sum + rise(tokens, kind, usage?.[kind] ?? 0), 0) });
    },
    countCost(totals) {
      // For a model that it has no price for, the program's figure is a guess.
      for (const [model, { costUSD, costBasis }] of Object.entries(totals))
        if (costBasis !== 'unknown') supervisor.spend({ costUsd: rise(costs, model, costUSD) });
    },
  };
}

/** Empty when the program has gone. Its result carries the same totals, so this only brings them forward. */
export function totalsSoFar(query: Query): Promise<Totals> {
  return query.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({ skipBehaviors: true }).then(
    ({ session }) => session.model_usage,
    () => ({}),
  );
}

function rise(counted: Map<string, number>, key: string, total: number): number {
  const before = counted.get(key) ?? 0;
  counted.set(key, Math.max(before, total));
  return Math.max(0, total - before);
}
