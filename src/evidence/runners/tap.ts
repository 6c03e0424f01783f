import type { FinalResults, Parser, Result } from 'tap-parser';
import type { RawTest, Report } from './runner.ts';

const TAP_START = /^(TAP version \d+|1\.\.\d+)\r?$|^(not )?ok \d+\b/m;
const SIZE_LIMIT = 50_000_000;

/** Keeps a command's standard output from the first line that looks like TAP. */
export class TapRecorder {
  #text = '';
  #lastLine = '';

  add(chunk: string): void {
    if (this.#text) {
      if (this.#text.length < SIZE_LIMIT) this.#text += chunk;
      return;
    }
    const text = this.#lastLine + chunk;
    const start = text.search(TAP_START);
    if (start >= 0) this.#text = text.slice(start);
    else this.#lastLine = text.slice(text.lastIndexOf('\n') + 1).slice(0, 100);
  }

  /** One report for each program that printed TAP. A stray "ok 1" with neither version nor plan is none. */
  async reports(): Promise<Report[]> {
    if (!/^(TAP version \d+|1\.\.\d+)/m.test(this.#text)) return [];
    const tap = await import('tap-parser');
    return this.#text.split(/^(?=TAP version \d+\r?$)/m).map((stream) => {
      const tests: RawTest[] = [];
      const parser = new tap.Parser();
      follow(parser, [], tests, /^TAP version 13\r?\n# (?!Subtest)/.test(stream));
      parser.end(stream.replaceAll('\r\n', '\n'));
      return { runner: 'TAP', tests, complete: keptToPlan(parser.results), unfinished: [], filtered: false };
    });
  }
}

function follow(parser: Parser, suites: string[], tests: RawTest[], isTape = false): void {
  let closesSuite = false;
  // tape numbers its assertions, and names the test that they belong to in a comment.
  let heading: string[] = [];
  parser.on('comment', (comment: string) => {
    if (isTape) heading = [comment.slice(1).trim()];
  });
  parser.on('child', (child: Parser) => {
    closesSuite = true;
    follow(child, [...suites, child.name], tests);
  });
  parser.on('assert', (result: Result) => {
    const isExplained =
      result.ok || tests.some(({ name, status }) => status === 'failed' && name[suites.length] === result.name);
    if (!closesSuite || !isExplained) tests.push(testOf(result, [...suites, ...heading]));
    closesSuite = false;
  });
}

function testOf({ ok, name, id, skip, todo, diag }: Result, suites: string[]): RawTest {
  const place = { name: [...suites, name || `test ${id}`] };
  if (skip || todo) return { ...place, status: 'skipped' };
  if (ok) return { ...place, status: 'passed' };
  const details = Object.entries(diag ?? {}).map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return { ...place, status: 'failed', message: details.join('\n') };
}

function keptToPlan(results: FinalResults | null): boolean {
  if (!results || results.bailout || results.plan.start === null) return false;
  return results.plan.skipAll || results.count === results.plan.end;
}
