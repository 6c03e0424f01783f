import fc from 'fast-check';
import { expect, test } from 'vitest';
import { belongsOnServer } from '../../src/model/build.ts';
import { verdictSchema } from '../../src/model/verdict.ts';
import { openFailures, stillOwed } from '../../src/workflows/build/failed-flows.ts';
import { sprintsOf } from '../../src/workflows/build/modes.ts';
import { dimensionsOf, directionOf, hasStalled, standing, weigh } from '../../src/workflows/build/pass-rules.ts';

/** `marks` has a character for each criterion: P0 met `+` or unmet `-`, P1 met `o` or unmet `x`. */
function blockers(side, marks, { scores = {}, flows = [], ...changes } = {}) {
  const criteria = [...marks].map((mark, index) => ({
    id: `AC-${index + 1}`,
    text: 'ox'.includes(mark) ? 'Nice (P1)' : 'Core',
  }));
  const agenda = { criteria, questions: [{ id: 'Q-1', text: 'No tests.' }], dimensions: dimensionsOf(side) };
  const verdict = verdictSchema.parse({
    decision: 'approve',
    criteria: criteria.map(({ id }, index) => ({ id, met: '+o'.includes(marks[index]) })),
    scores: agenda.dimensions.map(({ name, pass }) => ({ name, value: scores[name] ?? pass })),
    ...changes,
  });
  return standing(side, agenda, verdict, flows).blockers;
}

const scored = (side, value) => ({ scores: dimensionsOf(side).map(({ name }) => ({ name, value })) });

test('each score has its mark and its weight', () => {
  const marks = (side) =>
    dimensionsOf(side)
      .map(({ name, pass }) => `${name}${pass}`)
      .join(' ');
  expect([marks('backend'), marks('frontend')]).toEqual(['API7 DI7 CQ6 FC7', 'DQ7 OG7 FC7 CR6 UX7']);
  expect(marks('fullstack')).toBe('API7 DI7 CQ6 FC7 DQ7 OG7 CR6 UX7');
  expect([weigh('backend', scored('backend', 10)), weigh('frontend', scored('frontend', 10))]).toEqual([60, 80]);
  for (const side of ['backend', 'frontend']) {
    expect(blockers(side, '+')).toEqual([]);
    for (const { name, pass } of dimensionsOf(side))
      expect(blockers(side, '+', { scores: { [name]: pass - 0.5 } })).toHaveLength(1);
  }
});

test.each([
  ['backend', '++++x', true],
  ['backend', '+++x', false],
  ['backend', '+++++++++-', false],
  ['frontend', '++++x', false],
  ['frontend', '+oooox', true],
  ['frontend', '+ooox', false],
  ['frontend', '-ooooo', false],
])('%s with criteria %s passes: %s', (side, marks, passes) => {
  expect(blockers(side, marks).length === 0).toBe(passes);
});

test('a veto, an unjustified question or a failed flow stands against any scores', () => {
  const objections = [
    { decision: 'feedback' },
    { issues: [{ severity: 'critical', message: 'The data is faked.' }] },
    { answers: [{ id: 'Q-1', justified: false }] },
    { flows: [{ flow: { criterion: 'AC-1' }, status: 'failed' }] },
  ];
  for (const objection of objections) {
    expect(blockers('backend', '++++++', { ...objection, scores: { API: 10, DI: 10, CQ: 10, FC: 10 } })).toHaveLength(
      1,
    );
  }
});

test('a failed flow is replaced only on changed code, and by one that is as strict', () => {
  const flow = (check, persistent = true) => ({ criterion: 'AC-1', act: '', check, persistent });
  const round = (...results) => ({ commit: 'one', flows: results.map(([status, given]) => ({ status, flow: given })) });
  const failed = round(['failed', flow('first')]);
  // Neither a round without it nor a broken or plain flow makes it forgotten.
  const open = openFailures({}, [failed, round(), round(['broken', flow('odd')], ['passed', flow('plain', false)])]);
  expect(stillOwed(open, [flow('other')], 'one')).toEqual([flow('first')]);
  expect(stillOwed(open, [flow('other', false)], 'two')).toEqual([flow('first')]);
  expect(stillOwed(open, [flow('other')], 'two')).toEqual([]);
  expect(openFailures({}, [failed, round(['passed', flow('other')])])).toEqual([]);
});

test('data belongs on the server where there is one, unless the criterion says otherwise', () => {
  expect(belongsOnServer('fullstack', { text: 'A note made in the browser is kept' })).toBe(true);
  expect(belongsOnServer('fullstack', { text: 'The theme is kept (browser) (P1)' })).toBe(false);
  expect(belongsOnServer('frontend', { text: 'A note is kept' })).toBe(false);
});

const rounds = (values) =>
  values.map((value) => ({
    feedback: { free: value === 'free' },
    verdict: typeof value === 'number' ? scored('backend', value) : undefined,
  }));

test.each([
  [[5, 5], false],
  [[5, 5, 5], true],
  [[5, 6, 4], false],
  [[5, 6, 4, 6], true],
  [[5, 5, 6], false],
  [['gates', 'gates', 'gates'], true],
  [['gates', 'gates', 1], false],
  [[5, 5, 'free', 5, 5], false],
])('rounds of %j have stalled: %s', (values, stalled) => {
  expect(hasStalled('backend', rounds(values))).toBe(stalled);
});

test('a sprint never stalls while W rises, and always does two rounds after its best', () => {
  fc.assert(
    fc.property(
      fc.uniqueArray(fc.integer({ min: 1, max: 100 }), { minLength: 1 }),
      fc.nat(),
      fc.nat(),
      (values, one, other) => {
        const rising = values.toSorted((a, b) => a - b).map((value) => value / 10);
        expect(hasStalled('backend', rounds(rising))).toBe(false);
        expect(
          hasStalled('backend', rounds([...rising, rising[one % rising.length], rising[other % rising.length]])),
        ).toBe(true);
      },
    ),
    { seed: 3 },
  );
});

test('the player is told which kind of change is wanted', () => {
  const round = (weighted, scores, met = true) => ({
    weighted,
    scores: Object.entries(scores).map(([name, value]) => ({ name, value })),
    criteria: [{ text: 'Core', met }],
  });
  const word = (side, ...history) => directionOf({ side }, history).split(/\W/)[0];
  expect(word('backend', round(30, { DI: 6 }), round(32, { DI: 6 }))).toBe('Patch');
  expect(word('backend', round(30, { DI: 6 }), round(30, { DI: 6 }))).toBe('Restructure');
  expect(word('backend', round(30, { DI: 4 }))).toBe('Restructure');
  expect(word('frontend', round(30, { DQ: 3 }), round(30, { DQ: 3 }, false))).toBe('Wire');
  expect(word('frontend', round(30, { DQ: 3 }))).toBe('Refine');
  expect(word('frontend', round(30, { OG: 3 }), round(30, { OG: 3 }))).toBe('Change');
});

test('the backend comes first, and a continuous mode makes one sprint of all', () => {
  const sprint = (id, side, dependencies) => ({
    id,
    title: id,
    side,
    dependencies,
    criteria: [{ id: 'AC-1', text: id }],
  });
  const sprints = [sprint('F1', 'frontend', []), sprint('B1', 'backend', ['B2']), sprint('B2', 'backend', [])];
  const plan = { name: 'App', type: 'fullstack', sprints };
  expect(sprintsOf({ ...plan, mode: 'sprint' }).map(({ id, dependencies }) => `${id}<${dependencies}`)).toEqual([
    'B2<',
    'B1<B2',
    'F1<B2,B1',
  ]);
  expect(sprintsOf({ ...plan, mode: 'continuous' })).toMatchObject([
    { id: 'S1', side: 'fullstack', criteria: [{ id: 'AC-1', text: 'B2' }, { id: 'AC-2' }, { id: 'AC-3', text: 'F1' }] },
  ]);
});
