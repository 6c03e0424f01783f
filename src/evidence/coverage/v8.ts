import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { type ParserPlugin, parse } from '@babel/parser';
import convert from 'ast-v8-to-istanbul';
import type { Measurement } from './coverage.ts';
import { readIstanbul } from './istanbul.ts';
import { addCounts, type ProcessCoverage, type SourceCounts } from './v8-counts.ts';

/**
 * V8 counts ranges of the code that ran, in which a comment is as good as a statement. So counts are first traced back
 * to the source, and its syntax tree then says what is a statement and what is a branch, also in a file never loaded.
 */
export async function readV8(
  processes: Iterable<ProcessCoverage>,
  { scripts, watched, root }: { scripts: string[]; watched: Set<string>; root: string },
): Promise<Measurement[]> {
  const files = new Map(scripts.map((path) => [path, unseen(readFileSync(path, 'utf8'))]));
  for (const coverage of processes) addCounts(files, coverage, root);
  const readable = [...files].filter(
    ([path, { state }]) => state === 'measured' || (state === 'unseen' && watched.has(path)),
  );
  return (await Promise.all(readable.map(([path, file]) => measure(path, file)))).flat();
}

/** Drops the lines on which no statement begins. */
export async function keepToStatements(measurements: Measurement[]): Promise<Measurement[]> {
  for (const [path, { lines }] of measurements) {
    const [[, statements] = []] = await measure(path, unseen(readFileSync(path, 'utf8')));
    for (const line of lines.keys()) if (statements && !statements.lines.has(line)) lines.delete(line);
  }
  return measurements;
}

/** The parser's first use is its slowest by far. */
export async function warmUp(): Promise<void> {
  const source = 'export function f(a = 1) { const b = [a]; if (a && b) return { a }; throw new Error(`a`); }';
  await measure('/warm-up.js', unseen(source));
}

function unseen(source: string): SourceCounts {
  return { source, counts: new Uint32Array(source.length), state: 'unseen' };
}

async function measure(path: string, { source, counts }: SourceCounts): Promise<Measurement[]> {
  const ast = syntaxTreeOf(path, source);
  if (!ast) return [];
  const functions = [{ functionName: '', isBlockCoverage: true, ranges: rangesOf(counts) }];
  return readIstanbul(await convert({ ast, code: source, coverage: { url: pathToFileURL(path).href, functions } }));
}

function syntaxTreeOf(path: string, source: string): ReturnType<typeof parse>['program'] | undefined {
  const types: ParserPlugin[] = /\.[cm]?tsx?$/.test(path) ? [['typescript', { dts: /\.d\.[cm]?ts$/.test(path) }]] : [];
  const jsx: ParserPlugin[] = path.endsWith('ts') ? [] : ['jsx'];
  const plugins: ParserPlugin[] = [...types, ...jsx, 'decorators', 'decoratorAutoAccessors'];
  try {
    return parse(source, { sourceType: 'unambiguous', errorRecovery: true, attachComment: false, plugins }).program;
  } catch {
    return undefined;
  }
}

function rangesOf(counts: Uint32Array): { startOffset: number; endOffset: number; count: number }[] {
  const ranges: ReturnType<typeof rangesOf> = [];
  for (const [offset, count] of counts.entries()) {
    const last = ranges.at(-1);
    if (last?.count === count) last.endOffset++;
    else ranges.push({ startOffset: offset, endOffset: offset + 1, count });
  }
  return ranges;
}
