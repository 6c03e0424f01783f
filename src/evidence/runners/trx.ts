import type { RawTest } from './runner.ts';
import { children, textOf, type XmlElement } from './xml.ts';

const NOT_RUN = ['NotExecuted', 'NotRunnable', 'Inconclusive', 'Pending'];

/** The reports of `dotnet test --logger trx`. */
export function readTrx(document: XmlElement): RawTest[] {
  return children(document, 'TestRun', 'Results', 'UnitTestResult').map((result): RawTest => {
    const { testName = '', outcome = '' } = result.$ ?? {};
    if (outcome === 'Passed') return { name: [testName], status: 'passed' };
    if (NOT_RUN.includes(outcome)) return { name: [testName], status: 'skipped' };
    const [message, stack] = ['Message', 'StackTrace'].map((part) =>
      children(result, 'Output', 'ErrorInfo', part).map(textOf).join('\n'),
    );
    const [, file, line] = / in (.+):line (\d+)/.exec(stack ?? '') ?? [];
    return { name: [testName], file, line: Number(line), status: 'failed', message, stack };
  });
}
