import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chance, itemOf, simulate } from './simulation.ts';

const graphs = fc
  .array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 12, size: 'max' })
  .map((lists) =>
    lists.map((picks, at) => itemOf(`T${at}`, at === 0 ? [] : [...new Set(picks.map((pick) => `T${pick % at}`))], 3)),
  );

const cases = fc.record({
  items: graphs,
  seed: fc.nat(),
  trouble: fc.constantFrom(0, 0.15, 0.4),
  kills: fc.array(fc.integer({ min: 1, max: 60 }), { maxLength: 8 }),
  maxParallel: fc.integer({ min: 1, max: 4 }),
  earlyStart: fc.boolean(),
  stopOnFailure: fc.boolean(),
  reviewsTakeSlots: fc.boolean(),
});

test('over random graphs, delays, rejections, conflicts and kills', async () => {
  const seen = { landedEarly: 0, bounced: 0, failed: 0, cutShortLandings: 0 };
  await fc.assert(
    fc.asyncProperty(fc.noBias(cases), async ({ seed, trouble, kills, ...options }) => {
      const { items, maxParallel, stopOnFailure } = options;
      const world = simulate({
        ...options,
        seconds: (step, { key }) => Math.floor(chance(seed, 'seconds', step, key) * 10),
        goesWrong: (step, { key }) => chance(seed, step, key) < trouble,
      });
      for (const killAt of kills) {
        await world.run({ killAt });
        const recorded = world.state.milestones.filter(({ type }) => type === 'item.landed');
        if (recorded.length < world.branch.length) seen.cutShortLandings++;
      }
      // It always ends: the simulation throws when nothing is left that could wake it.
      const { landings, endings, pending, head } = await world.run();

      const order = world.branch.map(({ item }) => item);
      expect(new Set(order).size, 'nothing lands twice').toBe(order.length);
      expect(landings.map(({ item }) => item)).toEqual(order);
      expect(head).toBe(world.head);
      expect(world.mostAtWork, 'the cap holds').toBeLessThanOrEqual(maxParallel);
      for (const [at, { item, parent, green }] of world.branch.entries()) {
        expect(parent, 'the branch is linear').toBe(world.branch[at - 1]?.id ?? 'base');
        expect(green, 'no gate failed on this very commit').toBe(true);
        const { dependencies } = items.find(({ id }) => id === item);
        expect(order.slice(0, at), 'dependencies land first').toEqual(expect.arrayContaining(dependencies));
        const { outcome, turns } = world.state.items.get(item);
        expect([outcome, turns.at(-1).decision.kind]).toEqual(['approved', 'approved']);
      }

      expect([...order, ...endings.keys(), ...pending].sort()).toEqual(items.map(({ id }) => id).sort());
      const failures = [...endings.values()].filter(({ outcome }) => outcome !== 'skipped');
      if (failures.length === 0) expect(order).toHaveLength(items.length);
      if (!stopOnFailure) expect(pending).toEqual([]);
      for (const [id, { outcome }] of endings) {
        expect(world.state.items.get(id).outcome).toBe(outcome);
        const { dependencies } = items.find((item) => item.id === id);
        if (outcome === 'skipped') expect(dependencies.every((other) => order.includes(other))).toBe(false);
      }

      // A resume of a run that has ended calls no agent and changes nothing.
      const calls = world.calls.filter(({ role }) => role).length;
      await world.run();
      expect([world.calls.filter(({ role }) => role).length, world.head]).toEqual([calls, head]);

      const { milestones } = world.state;
      seen.landedEarly += milestones.filter(({ early, item }) => early?.length && order.includes(item)).length;
      seen.bounced += milestones.filter(({ bounce }) => bounce).length;
      seen.failed += failures.length;
    }),
    { seed: 4, numRuns: Number(process.env.GRAPH_RUNS ?? 300) },
  );
  for (const [what, times] of Object.entries(seen)) expect(times, what).toBeGreaterThan(10);
});

test('a kill after any one step repeats no finished agent call, and ends in the same place', async () => {
  const items = [itemOf('A'), itemOf('B', ['A']), itemOf('C', ['A']), itemOf('D', ['B', 'C'])];
  const setting = {
    items,
    seconds: (step) => ({ play: 3, review: 5 })[step] ?? 0,
    goesWrong: (step, { item, key }) =>
      key.includes('/turn-1/') && ((step === 'review' && item.id === 'A') || (step === 'move' && item.id === 'C')),
  };
  const agentCalls = ({ state }) =>
    state.spans
      .filter(({ role }) => role)
      .map(({ key }) => key)
      .sort();
  const undisturbed = simulate(setting);
  await undisturbed.run();
  expect(agentCalls(undisturbed)).toHaveLength(12);
  for (let killAt = 1; ; killAt++) {
    const world = simulate(setting);
    if (await world.run({ killAt })) return expect(killAt).toBeGreaterThan(70);
    await world.run();
    expect(agentCalls(world)).toEqual(agentCalls(undisturbed));
    expect(world.branch.map(({ item }) => item)).toEqual(['A', 'B', 'C', 'D']);
  }
});
