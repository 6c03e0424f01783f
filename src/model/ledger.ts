import type { AgentEvent } from './events.ts';
import type { Budget, Role } from './settings.ts';
import type { Usage } from './usage.ts';

export interface Spending {
  calls: number;
  costUsd: number;
  /** Calls that have reported a cost. */
  pricedCalls: number;
  /** Tokens of calls that have reported no cost. */
  unpricedTokens: number;
  /** Calls that ended and reported nothing. */
  silentCalls: number;
}

interface Call extends Usage {
  accounts: Spending[];
  ended?: 'answered' | 'refused';
}

export interface Ledger {
  run: Spending;
  roles: Map<Role, Spending>;
  /** By the id of the item whose budget pays. */
  items: Map<string, Spending>;
  open: Map<string, Call>;
}

export function createLedger(): Ledger {
  return { run: nothing(), roles: new Map(), items: new Map(), open: new Map() };
}

export function book(ledger: Ledger, event: AgentEvent): void {
  if (event.type === 'agent.started') {
    const payer = event.budgetOf ?? event.item;
    const accounts = [ledger.run, account(ledger.roles, event.role), ...(payer ? [account(ledger.items, payer)] : [])];
    const call = { accounts };
    ledger.open.set(event.key, call);
    post(call, 1);
    return;
  }
  const call = ledger.open.get(event.key);
  if (!call) return;
  // A call moves between columns as more is known of it, so it is taken out and put back.
  post(call, -1);
  if (event.type === 'agent.ended') {
    call.ended = event.refused ? 'refused' : 'answered';
    ledger.open.delete(event.key);
  } else {
    if (event.costUsd !== undefined) call.costUsd = (call.costUsd ?? 0) + event.costUsd;
    if (event.tokens !== undefined) call.tokens = (call.tokens ?? 0) + event.tokens;
  }
  post(call, 1);
}

/** What the spending counts for against a budget. */
export function chargeOf(spending: Spending | undefined, budget: Budget): number {
  if (!spending) return 0;
  const { costUsd, unpricedTokens, silentCalls } = spending;
  return rounded(costUsd + unpricedTokens / budget.tokensPerUsd + silentCalls / budget.callsPerUsd);
}

/** Null when calls were made and none reported a cost. */
export function costOf(spending: Spending): number | null {
  return spending.calls > 0 && spending.pricedCalls === 0 ? null : rounded(spending.costUsd);
}

function post(call: Call, sign: 1 | -1): void {
  if (call.ended === 'refused' && !call.costUsd && !call.tokens) return;
  for (const spending of call.accounts) {
    spending.calls += sign;
    if (call.costUsd !== undefined) {
      spending.pricedCalls += sign;
      spending.costUsd += sign * call.costUsd;
    } else if (call.tokens) spending.unpricedTokens += sign * call.tokens;
    else if (call.ended) spending.silentCalls += sign;
  }
}

function account<Key>(accounts: Map<Key, Spending>, key: Key): Spending {
  const spending = accounts.get(key) ?? nothing();
  accounts.set(key, spending);
  return spending;
}

function nothing(): Spending {
  return { calls: 0, costUsd: 0, pricedCalls: 0, unpricedTokens: 0, silentCalls: 0 };
}

function rounded(dollars: number): number {
  return Math.abs(Number(dollars.toFixed(6)));
}
