import { expect, test } from 'vitest';
import { featureView } from '../../src/views/feature-view.ts';
import { itemOf, simulate } from './simulation.ts';

const seconds = (step) => ({ play: 10, review: 25 })[step] ?? 0;
const plays = ({ calls }) => calls.filter(({ step }) => step === 'play');
const starts = (world) => plays(world).map(({ item, at }) => `${item}@${at}`);
const landed = ({ branch }) => branch.map(({ item }) => item);
const outcomes = ({ state }) => Object.fromEntries([...state.items].map(([id, { outcome }]) => [id, outcome]));
const rejects =
  (id, turns = Number.POSITIVE_INFINITY) =>
  (step, { item, turn }) =>
    step === 'review' && item.id === id && turn <= turns;

function itemsIn({ commits }, commit) {
  const { parent, item } = commits.get(commit);
  return parent ? [...itemsIn({ commits }, parent), item] : [];
}

test('the longest remaining path goes first, and a review takes no slot', async () => {
  const items = [itemOf('short'), itemOf('A'), itemOf('B', ['A']), itemOf('C', ['B'])];
  const world = simulate({ items, seconds, maxParallel: 1 });
  await world.run();
  expect(starts(world)).toEqual(['A@0', 'B@10', 'short@20', 'C@30']);
  expect(itemsIn(world, plays(world)[3].input.base)).toEqual(['A', 'B']);
  expect(JSON.stringify(plays(world)[1].input.item.briefing)).toContain('A note from A');
  expect(plays(world)[1].input.item.briefing.coach).toBeUndefined();
});

test('without the early start an item waits for a landing, and a chain needs no second check', async () => {
  const world = simulate({ items: [itemOf('A'), itemOf('B', ['A'])], seconds, earlyStart: false });
  await world.run();
  expect(starts(world)).toEqual(['A@0', 'B@35']);
  expect(world.calls.filter(({ step }) => step === 'move' || step === 'checkTogether')).toEqual([]);
});

test('when its dependency is revised, an item keeps its work and its verdict, and is checked again', async () => {
  const world = simulate({ items: [itemOf('A'), itemOf('B', ['A'])], seconds, goesWrong: rejects('A', 1) });
  await world.run();
  const steps = world.calls.filter(({ item, step }) => item === 'B' && step !== 'measureBase').map(({ step }) => step);
  expect(steps).toEqual(['play', 'check', 'review', 'move', 'checkTogether', 'retire']);
});

test('an item whose work is sent back takes its next turn on the revised dependency', async () => {
  const world = simulate({
    items: [itemOf('A'), itemOf('B', ['A'])],
    seconds: (step, { item }) => (step === 'review' && item.id === 'B' ? 40 : seconds(step)),
    goesWrong: (step, { turn }) => step === 'review' && turn === 1,
  });
  await world.run();
  const [first, second] = plays(world)
    .filter(({ item }) => item === 'B')
    .map(({ input }) => input);
  expect(first.base).not.toBe(world.branch[0].id);
  expect(second.base).toBe(world.branch[0].id);
  expect(itemsIn(world, second.commit)).toEqual(['A', 'B']);
});

test('dependencies that do not go together delay the start until they have landed', async () => {
  const items = [itemOf('A'), itemOf('B'), itemOf('C', ['A', 'B'])];
  const world = simulate({ items, seconds, goesWrong: (step) => step === 'stack' });
  await world.run();
  expect(starts(world)).toEqual(['A@0', 'B@0', 'C@35']);
});

test('an item that would stand on too many unlanded ones waits for them to land', async () => {
  const early = async (width) => {
    const ids = Array.from({ length: width }, (_, at) => `T${at}`);
    const items = [...ids.map((id) => itemOf(id)), itemOf('LAST', ids)];
    const world = simulate({ items, seconds: (step) => (step === 'review' ? 100 : 1) });
    await world.run();
    return world.state.milestones.find(({ type, item }) => type === 'item.started' && item === 'LAST').early.length;
  };
  expect([await early(17), await early(18)]).toEqual([17, 0]);
});

test('rework after a conflict or a broken combination uses up no turn', async () => {
  const goesWrong = (step, { item, key }) =>
    key.includes('turn-1') && step === { B: 'move', C: 'checkTogether' }[item?.id];
  const world = simulate({ items: ['A', 'B', 'C'].map((id) => itemOf(id, [], 1)), seconds, goesWrong });
  await world.run();
  expect(landed(world)).toEqual(['A', 'B', 'C']);
  expect(
    plays(world)
      .slice(3)
      .map(({ item, purpose }) => [item, purpose]),
  ).toEqual([
    ['B', 'resolve'],
    ['C', 'fix'],
  ]);
  expect(world.calls.filter(({ step }) => step === 'review')).toHaveLength(5);
});

test('a failure starts nothing new, on a resume too, and a resume with more turns takes up what was skipped', async () => {
  const graph = (turns) => [itemOf('A', [], turns), itemOf('B', ['A']), itemOf('slow'), itemOf('later', ['slow'])];
  const world = simulate({
    items: graph(1),
    seconds: (step, input) => (input.item?.id === 'slow' && step === 'play' ? 100 : seconds(step)),
    goesWrong: rejects('A', 1),
  });
  await world.run();
  const stopped = { A: 'max_turns', B: 'skipped', slow: 'approved', later: 'pending' };
  expect(outcomes(world)).toEqual(stopped);
  await world.run();
  expect(outcomes(world)).toEqual(stopped);
  await world.run({ stopOnFailure: false });
  expect(outcomes(world)).toEqual({ ...stopped, later: 'approved' });
  await world.run({ items: graph(2) });
  expect(landed(world)).toEqual(['slow', 'later', 'A', 'B']);
  expect(plays(world).filter(({ item }) => item === 'B')).toHaveLength(1);
});

test('a manual item holds back only what waits for it', async () => {
  const items = [itemOf('M'), itemOf('B', ['M']), itemOf('C', ['B']), itemOf('D')];
  const world = simulate({ items, manual: ['M'] });
  const { endings } = await world.run();
  expect(landed(world)).toEqual(['D']);
  expect(endings.get('C').reason).toBe('It waits for M, which is for a person to do.');
});

test('an item that a landing adds is waited for, by one that had already been approved too', async () => {
  const afterLanding = async ({ item }) => (item === 'A' ? [{ item: itemOf('mend'), delays: ['B'] }] : []);
  const world = simulate({ items: [itemOf('A'), itemOf('B')], seconds, rules: () => ({ afterLanding }) });
  await world.run({ killAt: 32 });
  await world.run();
  expect(landed(world)).toEqual(['A', 'mend', 'B']);
});

test('an item can split itself and run on, and what waited for it waits for both parts, across a kill', async () => {
  async function conduct({ job, run, add }) {
    const first = await run(job);
    if (first.outcome !== 'max_turns') return first;
    await add({ item: itemOf('A2', ['A']), follows: 'A' });
    return run({ ...job, phase: 'reduced' });
  }
  for (const killAt of [10, 20, 30, 40]) {
    const world = simulate({
      items: [itemOf('A', [], 1), itemOf('B', ['A'])],
      earlyStart: false,
      goesWrong: (step, { key }) => step === 'review' && key.startsWith('A/turn-1'),
      rules: () => ({ conduct }),
    });
    expect(await world.run({ killAt })).toBeUndefined();
    await world.run();
    expect(landed(world)).toEqual(['A', 'A2', 'B']);
  }
});

test('a stage opens once the earlier ones are over, however they ended', async () => {
  const world = simulate({
    items: [itemOf('front'), itemOf('back1', [], 1), itemOf('back2')],
    seconds,
    stopOnFailure: false,
    goesWrong: rejects('back1'),
    rules: () => ({ stageOf: ({ id }) => (id === 'front' ? 2 : 1) }),
  });
  await world.run();
  expect(starts(world)).toEqual(['back1@0', 'back2@0', 'front@35']);
});

test('when reviews take slots, one slot means that nothing overlaps', async () => {
  const world = simulate({ items: [itemOf('A'), itemOf('B')], seconds, maxParallel: 1, reviewsTakeSlots: true });
  await world.run();
  expect(starts(world)).toEqual(['A@0', 'B@35']);
});

test('the live view says what each item waits for', async () => {
  const items = [itemOf('A'), itemOf('B', ['A']), itemOf('C', ['slow']), itemOf('slow'), itemOf('D'), itemOf('E')];
  const said = [];
  const world = simulate({
    items,
    maxParallel: 2,
    seconds(step, { item, turn }) {
      if (step === 'review' && item.id === 'A') return 1000;
      if (step === 'review' && item.id === 'slow') said.push(waits('B'), waits('C'));
      if (step === 'play' && item.id === 'slow') said.push(waits('C'), waits('E'));
      return step === 'play' && item.id === 'slow' && turn === 1 ? 500 : seconds(step);
    },
  });
  const waits = (id) => featureView.waitingFor(world.state.items.get(id), world.state);
  await world.run();
  expect(said.slice(0, 3)).toEqual(['waits for slow', 'waits for a free slot', 'reviewed; waits for A to land']);
  expect(waits('B')).toBe('landed');
});
