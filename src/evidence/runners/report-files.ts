import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../workspace/checkout.ts';
import { readJunit } from './junit.ts';
import type { Report } from './runner.ts';
import { readTrx } from './trx.ts';
import { parseXml } from './xml.ts';

const FORMATS = [
  { runner: 'JUnit XML', tags: ['testsuites', 'testsuite'], read: readJunit },
  { runner: 'TRX', tags: ['TestRun'], read: readTrx },
];
const NOT_SEARCHED = new Set(['.git', 'node_modules', '.venv', 'venv']);
const SIZE_LIMIT = 200_000_000;

/** The reports that runs in each checkout have made, and that a later run may write over. */
const madeByRuns = new WeakMap<Checkout, Set<string>>();

interface XmlFile {
  path: string;
  stats: Stats;
}

/** The JUnit and TRX reports that were written in the checkout since `startedAt`, by the file system's clock. */
export async function readReportFiles(checkout: Checkout, startedAt: number): Promise<Report[]> {
  const made = madeByRuns.get(checkout) ?? new Set();
  madeByRuns.set(checkout, made);
  const files = [...xmlFilesIn(checkout.root)].filter(({ stats }) => stats.size <= SIZE_LIMIT);
  // A file system that does not know when a file was made says 0.
  const committed = files.filter(
    ({ path, stats }) => !made.has(path) && (stats.birthtimeMs || stats.mtimeMs) <= startedAt,
  );
  const committedPaths = new Set(committed.map(({ path }) => path));

  const reports: Report[] = [];
  for (const { path, stats } of files) {
    if (stats.mtimeMs <= startedAt || committedPaths.has(path)) continue;
    const text = readFileSync(path, 'utf8');
    const format = FORMATS.find(({ tags }) => tags.includes(/<(\w+)/.exec(text)?.[1] ?? ''));
    const isCopy = (other: XmlFile): boolean =>
      other.stats.size === stats.size && readFileSync(other.path, 'utf8') === text;
    if (!format || committed.some(isCopy)) continue;
    made.add(path);
    const document = await parseXml(text);
    const tests = document ? format.read(document) : [];
    reports.push({ runner: format.runner, tests, complete: Boolean(document), unfinished: [], filtered: false });
  }
  return reports;
}

function* xmlFilesIn(folder: string): Generator<XmlFile> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && !NOT_SEARCHED.has(entry.name)) yield* xmlFilesIn(path);
    else if (entry.isFile() && /\.(xml|trx)$/.test(entry.name)) yield { path, stats: statSync(path) };
  }
}
