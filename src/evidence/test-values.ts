import type { SgNode } from '@ast-grep/napi';
import type { FileChange } from './change.ts';
import { filesOf } from './compare-tests.ts';
import { inlineTestsOf } from './syntax/inline-tests.ts';
import { findKinds } from './syntax/language.ts';
import { linesOf, type Parsed, parse } from './syntax/parse.ts';
import type { Trial } from './trial.ts';

/** The literals that tests use, and a place where each is used. */
export type TestValues = Map<string, string>;

/** From the lines that tests gained, and from tests that were red on the base. */
export async function testValues({ change, comparison }: Trial): Promise<TestValues> {
  const inline = await inlineTestsOf(change);
  const gained = (file: FileChange, isTest = (_: number): boolean => true): [string, (line: number) => boolean] => {
    const lines = new Set(file.added.map(({ line }) => line));
    return [file.path, (line) => lines.has(line) && isTest(line)];
  };
  const whole = (path: string): [string, (line: number) => boolean] => [
    path,
    inline.find(({ file }) => file.path === path)?.after.isTestLine ?? (() => true),
  ];
  const sources = new Map([
    ...change.of('test').map((file) => gained(file)),
    ...inline.map(({ file, after }) => gained(file, after.isTestLine)),
    ...filesOf(comparison.mended).map(whole),
  ]);
  const values: TestValues = new Map();
  for (const [path, counts] of sources) {
    const parsed = await parse(path, await change.after(path));
    for (const node of parsed ? literalsOf(parsed, parsed.root) : []) {
      const [line, value] = [linesOf(node).first, contentOf(node)];
      if (counts(line) && !values.has(value) && parsed && isData(parsed, node)) values.set(value, `${path}:${line}`);
    }
  }
  return values;
}

/** Anything but a test's title or what it imports. */
function isData({ language }: Parsed, literal: SgNode): boolean {
  const holder = literal.parent();
  const callee =
    holder && language.argumentKinds.includes(String(holder.kind())) ? holder.parent()?.field('function')?.text() : '';
  return (
    !/^(test|it|describe|require|import|t\.Run)\b/.test(callee ?? '') && !String(holder?.kind()).includes('import')
  );
}

export function literalsOf({ language }: Parsed, node: SgNode): SgNode[] {
  return findKinds(node, language.literalKinds);
}

/** The same whichever quotes are used. */
export function contentOf(literal: SgNode): string {
  return literal.text().replace(/^[a-z]?#*(["'`])(.*)\1#*$/is, '$2');
}
