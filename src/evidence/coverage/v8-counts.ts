import { basename, extname, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type EncodedSourceMap, eachMapping, TraceMap } from '@jridgewell/trace-mapping';

interface Script {
  url: string;
  functions: { ranges: { startOffset: number; endOffset: number; count: number }[] }[];
}

interface CachedMap {
  data?: EncodedSourceMap;
  lineLengths?: number[];
}

/** What one Node process writes under NODE_V8_COVERAGE. */
export interface ProcessCoverage {
  result: Script[];
  'source-map-cache'?: Record<string, CachedMap>;
}

export interface SourceCounts {
  source: string;
  /** How often each character ran, over all processes. */
  counts: Uint32Array;
  /** `unreadable`: it, or something built from it, ran in a form that cannot be traced back to it. */
  state: 'unseen' | 'unreadable' | 'measured';
}

/** Adds a process's counts to those of the source files, by their absolute paths. */
export function addCounts(files: Map<string, SourceCounts>, coverage: ProcessCoverage, root: string): void {
  for (const script of coverage.result) {
    const path = pathOf(script.url);
    if (!path?.startsWith(`${root}/`) || path.includes('/node_modules/', root.length)) continue;
    const { data, lineLengths } = coverage['source-map-cache']?.[script.url] ?? {};
    const file = files.get(path);
    if (data && lineLengths) addMapped(files, script, data, lineLengths);
    else if (file) addPlain(file, script, path);
    else for (const [source, other] of files) if (mayBeBuiltFrom(relative(root, path), source)) markUnreadable(other);
  }
}

function addPlain(file: SourceCounts, script: Script, path: string): void {
  const counts = countsOf(script);
  const extra = counts.length - file.source.length;
  // Node drops a module's byte-order mark, and appends a comment when it strips types. Any other change is a rewrite.
  const shift = extra === -1 && file.source.startsWith('\uFEFF') ? 1 : 0;
  if (extra + shift !== 0 && !(extra > 0 && extra < script.url.length + 50 && path.endsWith('ts')))
    markUnreadable(file);
  else add(file, (offset) => counts[offset - shift] ?? 0);
}

function addMapped(
  files: Map<string, SourceCounts>,
  script: Script,
  data: EncodedSourceMap,
  lineLengths: number[],
): void {
  const sources = data.sources?.flatMap((source) => {
    const file = files.get(pathOf(source ?? '') ?? '');
    return file
      ? [
          [
            source,
            {
              file,
              starts: lineStarts(file.source.split('\n').map(({ length }) => length)),
              marks: new Map<number, number>(),
            },
          ] as const,
        ]
      : [];
  });
  if (!sources?.length) return;
  const bySource = new Map(sources);
  const [counts, starts] = [countsOf(script), lineStarts(lineLengths)];
  const map = new TraceMap(data);
  const written = new Map(map.resolvedSources.map((resolved, index) => [resolved, map.sources[index] ?? null]));
  eachMapping(map, ({ source, generatedLine, generatedColumn, originalLine, originalColumn }) => {
    const target = source && bySource.get(written.get(source) ?? null);
    if (!target) return;
    const offset = (target.starts[originalLine - 1] ?? 0) + originalColumn;
    const count = counts[(starts[generatedLine - 1] ?? 0) + generatedColumn] ?? 0;
    target.marks.set(offset, Math.max(count, target.marks.get(offset) ?? 0));
  });
  for (const { file, marks } of bySource.values()) {
    const spread = spreadMarks(file.source, marks);
    add(file, (offset) => spread[offset] ?? 0);
  }
}

/** A mapping speaks for the rest of its line, and blank space goes with the code that follows it. */
function spreadMarks(source: string, marks: Map<number, number>): Uint32Array {
  const counts = new Uint32Array(source.length + 1);
  for (let offset = 0, count = 0; offset < source.length; offset++) {
    count = marks.get(offset) ?? (source[offset] === '\n' ? 0 : count);
    counts[offset] = count;
  }
  for (let offset = source.length - 1; offset >= 0; offset--) {
    if (source.charCodeAt(offset) <= 32) counts[offset] = counts[offset + 1] ?? 0;
  }
  return counts;
}

/** V8 lists each range before those inside it. */
function countsOf({ functions }: Script): Uint32Array {
  const ranges = functions.flatMap((entry) => entry.ranges);
  const counts = new Uint32Array(ranges.reduce((end, { endOffset }) => Math.max(end, endOffset), 0));
  for (const { startOffset, endOffset, count } of ranges) counts.fill(count, startOffset, endOffset);
  return counts;
}

function add(file: SourceCounts, countAt: (offset: number) => number): void {
  const { counts } = file;
  for (let offset = 0; offset < counts.length; offset++) counts[offset] = (counts[offset] ?? 0) + countAt(offset);
  file.state = 'measured';
}

function markUnreadable(file: SourceCounts): void {
  if (file.state === 'unseen') file.state = 'unreadable';
}

function mayBeBuiltFrom(script: string, source: string): boolean {
  const stem = (path: string): string => basename(path, extname(path));
  return /(^|\/)(dist|build|out)\//.test(script) || (/\.[cm]?tsx?$/.test(source) && stem(script) === stem(source));
}

function lineStarts(lengths: number[]): number[] {
  let next = 0;
  return lengths.map((length) => {
    next += length + 1;
    return next - length - 1;
  });
}

function pathOf(url: string): string | undefined {
  if (url.startsWith('file:///')) return fileURLToPath(url);
  return url.startsWith('/') ? url : undefined;
}
