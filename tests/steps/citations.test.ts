import { expect, test } from 'vitest';
import { citedTests } from '../../src/steps/citations.ts';

const RESULTS = [
  { name: ['prices', 'rounds half up'], file: 'test/price.test.js', status: 'passed' },
  { name: ['TestCart', 'test_total[2-3]'], file: 'tests/test_cart.py', status: 'passed' },
  { name: ['prices', 'refuses negatives'], file: 'test/price.test.js', status: 'failed' },
  { name: ['later'], status: 'skipped' },
];

test('a passed test may be cited as any runner prints it', () => {
  const refs = [
    'rounds half up',
    'prices > rounds half up',
    'price.test.js › prices › rounds half up',
    'tests/test_cart.py::TestCart::test_total',
    'test_total[2-3]',
  ];
  expect([...citedTests(RESULTS, refs)]).toEqual(refs);
});

test('a test that did not pass, a suite, a file or part of a name is no citation', () => {
  const refs = [
    'refuses negatives',
    'later',
    'prices',
    'test/price.test.js',
    'rounds',
    'other.js > rounds half up',
    '',
    ' > ',
  ];
  expect([...citedTests(RESULTS, refs)]).toEqual([]);
});
