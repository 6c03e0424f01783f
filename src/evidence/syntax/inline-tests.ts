import type { Change, FileChange } from '../change.ts';
import { applyEdits, parse } from './parse.ts';
import { testModules } from './rust.ts';

/** A source file that holds its own tests, taken apart. */
export interface Halves {
  code: string;
  tests: string;
  /** Whether a line of the whole file belongs to the tests. */
  isTestLine(line: number): boolean;
}

export interface InlineTests {
  file: FileChange;
  before: Halves;
  after: Halves;
}

/** The changed source files that hold tests, on either side. */
export async function inlineTestsOf(change: Change): Promise<InlineTests[]> {
  const candidates = change.of('source').filter(({ path }) => path.endsWith('.rs'));
  const split = await Promise.all(
    candidates.map(async (file) => ({
      file,
      before: await halve(file.path, await change.before(file.basePath)),
      after: await halve(file.path, await change.after(file.path)),
    })),
  );
  return split.filter(({ before, after }) => before.tests || after.tests);
}

async function halve(path: string, text = ''): Promise<Halves> {
  const parsed = await parse(path, text);
  const spans = parsed ? testModules(parsed.root) : [];
  const lineAt = (index: number): number => text.slice(0, index).split('\n').length;
  const ranges = spans.map(({ start, end }) => [lineAt(start), lineAt(end)] as const);
  return {
    code: applyEdits(
      text,
      spans.map(({ start, end }) => ({ startPos: start, endPos: end, insertedText: '' })),
    ),
    tests: spans.map(({ start, end }) => text.slice(start, end)).join('\n'),
    isTestLine: (line) => ranges.some(([first, last]) => first <= line && line <= last),
  };
}
