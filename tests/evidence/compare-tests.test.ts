import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareTests } from '../../src/evidence/compare-tests.ts';

const result = (file, name, status = 'passed') => ({ file, name: name.split(' > ').filter(Boolean), status });
const results = fc.array(
  fc.record({
    file: fc.constantFrom('a', 'b'),
    name: fc.array(fc.constantFrom('x', 'y', 'z'), { minLength: 1, maxLength: 2 }),
    status: fc.constantFrom('passed', 'failed', 'skipped'),
  }),
);

test('the same results in another order show no difference, however often names repeat', () => {
  fc.assert(
    fc.property(results, (before) => {
      const { broken, mended, added, missing } = compareTests(before, structuredClone(before).reverse());
      expect([...broken, ...mended, ...added, ...missing]).toEqual([]);
    }),
    { seed: 1 },
  );
});

test('no more failures are excused than the base had', () => {
  const failures = (tests) => tests.filter(({ status }) => status === 'failed').length;
  fc.assert(
    fc.property(results, results, (before, after) => {
      const { broken, alreadyRed } = compareTests(before, after);
      expect(broken.length + alreadyRed.length).toBe(failures(after));
      expect(alreadyRed.length).toBeLessThanOrEqual(failures(before));
    }),
    { seed: 2 },
  );
});

test('a test is still itself when wrapped in a suite, moved, or in a renamed file', () => {
  const before = [result('a', 'wrapped', 'failed'), result('a', 'moved'), result('old', 'suite > renamed')];
  const after = [result('a', 'suite > wrapped', 'failed'), result('b', 'moved', 'failed'), result('new', 'renamed')];
  expect(compareTests(before, after, new Map([['old', 'new']]))).toMatchObject({
    alreadyRed: [after[0]],
    regressed: [after[1]],
    added: [],
    missing: [],
  });
});

test('a skipped test is missing, and the tests of a file that now loads are mended', () => {
  const before = [result('a', 'x'), result('b', '', 'failed')];
  const after = [result('a', 'x', 'skipped'), result('b', 'y')];
  expect(compareTests(before, after)).toMatchObject({ missing: [before[0]], mended: [after[1]] });
});
