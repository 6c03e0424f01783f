import type { TestResult } from '../model/evidence.ts';

export interface Pairing {
  /** Each later result that has an earlier one. */
  earlier: Map<TestResult, TestResult>;
  /** Each earlier result that has a later one. */
  later: Map<TestResult, TestResult>;
}

export interface Comparison {
  /** Failures that the base did not have. */
  broken: TestResult[];
  /** Those of `broken` that pass on the base. */
  regressed: TestResult[];
  alreadyRed: TestResult[];
  /** Red on the base, and green now. */
  mended: TestResult[];
  added: TestResult[];
  /** The base's results for tests that ran there, and are now gone or skipped. */
  missing: TestResult[];
}

/**
 * Finds the same test in two runs. Names repeat, and they change when a test is wrapped in a suite or moved, so each
 * round pairs off what is left by a looser key.
 */
export function pairTests(before: TestResult[], after: TestResult[], renames = new Map<string, string>()): Pairing {
  const pairing: Pairing = { earlier: new Map(), later: new Map() };
  const fileOf = ({ file = '' }: TestResult): string => renames.get(file) ?? file;
  const keys: ((test: TestResult) => string)[] = [
    (test) => `${fileOf(test)}\0${test.name.join('\0')}\0${test.status}`,
    (test) => `${fileOf(test)}\0${test.name.join('\0')}`,
    (test) => `${fileOf(test)}\0${test.name.at(-1)}`,
    (test) => test.name.join('\0') || fileOf(test),
  ];
  for (const keyOf of keys) {
    const waiting = groupBy(before.filter((test) => !pairing.later.has(test)).reverse(), keyOf);
    for (const test of after) {
      const match = pairing.earlier.has(test) ? undefined : waiting.get(keyOf(test))?.pop();
      if (!match) continue;
      pairing.earlier.set(test, match);
      pairing.later.set(match, test);
    }
  }
  return pairing;
}

export function compareTests(before: TestResult[], after: TestResult[], renames?: Map<string, string>): Comparison {
  const { earlier, later } = pairTests(before, after, renames);
  const unloaded = new Set(before.filter(isLoadFailure).map(({ file }) => file));
  const was = (test: TestResult): string | undefined => earlier.get(test)?.status;
  const failed = withStatus(after, 'failed');
  return {
    broken: failed.filter((test) => was(test) !== 'failed'),
    regressed: failed.filter((test) => was(test) === 'passed'),
    alreadyRed: failed.filter((test) => was(test) === 'failed'),
    mended: withStatus(after, 'passed').filter(
      (test) => was(test) === 'failed' || (!was(test) && unloaded.has(test.file)),
    ),
    added: after.filter((test) => !earlier.has(test)),
    missing: before.filter(
      (test) =>
        test.status !== 'skipped' && !isLoadFailure(test) && (later.get(test)?.status ?? 'skipped') === 'skipped',
    ),
  };
}

export function isLoadFailure(test: TestResult): boolean {
  return test.status === 'failed' && test.name.length === 0;
}

export function withStatus(tests: TestResult[] | undefined, status: TestResult['status']): TestResult[] {
  return (tests ?? []).filter((test) => test.status === status);
}

export function filesOf(tests: TestResult[] | undefined): string[] {
  return [...new Set((tests ?? []).flatMap(({ file }) => file ?? []))];
}

export function groupBy<T>(values: T[], keyOf: (value: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key) ?? [];
    group.push(value);
    groups.set(key, group);
  }
  return groups;
}
