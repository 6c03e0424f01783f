import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Fault } from '../../src/model/fault.ts';
import { book, chargeOf, costOf, createLedger } from '../../src/model/ledger.ts';
import { createGovernor } from '../../src/workflows/governor.ts';

const BUDGET = { runUsd: 10, itemUsd: 2, callsPerUsd: 4, tokensPerUsd: 1000 };

function governed() {
  const [ledger, waits] = [createLedger(), []];
  const governor = createGovernor({
    budget: BUDGET,
    ledger,
    steering: () => [],
    settle: setImmediate,
    wait: async (_key, seconds) => void waits.push(seconds),
  });
  return { ...governor, ledger, waits };
}

test('an item over its budget is refused, a corrective item with it, and the others go on', async () => {
  const { govern, ledger } = governed();
  book(ledger, { type: 'agent.started', key: 'k', role: 'player', item: 'A' });
  book(ledger, { type: 'agent.usage', key: 'k', costUsd: 2 });
  const ran = [];
  const call = (item) =>
    govern({ key: item.id, role: 'player', item }, async ({ allowance }) =>
      setImmediate(ran.push([item.id, allowance.costUsd])),
    );
  const refusal = { kind: 'item_budget', message: expect.stringContaining('budget.item_usd') };
  await expect(call({ id: 'A' })).rejects.toMatchObject(refusal);
  await expect(call({ id: 'A-2', budgetOf: 'A' })).rejects.toMatchObject(refusal);
  await call({ id: 'B' });
  await call({ id: 'C' });
  expect(ran).toEqual([
    ['B', 2],
    ['C', 2],
  ]);
});

test('a rate limit with no reset time is waited out for longer each time, and not for ever', async () => {
  const { govern, halted, waits } = governed();
  void govern({ key: 'k' }, () => Promise.reject(new Fault('rate_limit', 'Slow down')));
  expect(await halted).toMatchObject({ outcome: 'error', fault: 'unavailable' });
  expect([waits.slice(0, 3), waits.at(-1), waits.length]).toEqual([[5, 10, 20], 300, 20]);
});

test('the ledger charges each call once: by cost, else by tokens, else as a call', () => {
  const usage = fc.record(
    {
      costUsd: fc.integer({ min: 0, max: 300 }).map((cents) => cents / 100),
      tokens: fc.integer({ min: 1, max: 5000 }),
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(fc.array(fc.array(usage, { maxLength: 3 }), { minLength: 1 }), (calls) => {
      const ledger = createLedger();
      const total = (reports, name) => reports.reduce((sum, report) => sum + (report[name] ?? 0), 0);
      const priced = (reports) => reports.some(({ costUsd }) => costUsd !== undefined);
      for (const reports of calls) {
        book(ledger, { type: 'agent.started', key: 'k', role: 'coach' });
        for (const report of reports) book(ledger, { type: 'agent.usage', key: 'k', ...report });
        book(ledger, { type: 'agent.ended', key: 'k' });
      }
      const charges = calls.map((reports) =>
        priced(reports) ? total(reports, 'costUsd') : total(reports, 'tokens') / 1000 || 0.25,
      );
      expect(chargeOf(ledger.run, BUDGET)).toBeCloseTo(charges.reduce((sum, charge) => sum + charge));
      expect(ledger.run.calls).toBe(calls.length);
      expect(costOf(ledger.run) === null).toBe(!calls.some(priced));
    }),
    { seed: 3 },
  );
});
