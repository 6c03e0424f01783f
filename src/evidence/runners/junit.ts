import type { RawTest } from './runner.ts';
import { children, textOf, type XmlElement } from './xml.ts';

/** JUnit XML, as Maven's Surefire, Gradle, PHPUnit, RSpec and many others write it. */
export function readJunit(document: XmlElement): RawTest[] {
  return [...children(document, 'testsuites'), ...children(document, 'testsuite')].flatMap((suite) =>
    testsIn(suite, {}),
  );
}

function testsIn(suite: XmlElement, outer: Record<string, string | undefined>): RawTest[] {
  const inherited = { name: suite.$?.name ?? outer.name, file: suite.$?.file ?? outer.file };
  const own = children(suite, 'testcase').map((test): RawTest => {
    const { name = '', classname = inherited.name, file = inherited.file, line } = test.$ ?? {};
    const place = { name: classname && classname !== name ? [classname, name] : [name], file, line: Number(line) };
    const [failure] = [...children(test, 'failure'), ...children(test, 'error')];
    if (failure) return { ...place, status: 'failed', message: describe(failure) };
    return { ...place, status: children(test, 'skipped').length > 0 ? 'skipped' : 'passed' };
  });
  return [...own, ...children(suite, 'testsuite').flatMap((inner) => testsIn(inner, inherited))];
}

function describe(failure: XmlElement): string {
  const [summary, details] = [failure.$?.message ?? '', textOf(failure)];
  return details.includes(summary) ? details : `${summary}\n${details}`;
}
