import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Checkout } from '../../workspace/checkout.ts';
import { readJunit } from './junit.ts';
import { quote } from './probe.ts';
import type { Report } from './runner.ts';
import { readTrx } from './trx.ts';
import { parseXml } from './xml.ts';

const FORMATS = [
  { runner: 'JUnit XML', root: /<testsuites?[\s>/]/, read: readJunit },
  { runner: 'TRX', root: /<TestRun[\s>]/, read: readTrx },
];
const NOT_SEARCHED = new Set(['.git', 'node_modules', '.venv', 'venv']);
const SIZE_LIMIT = 200_000_000;

/** The JUnit and TRX reports that were written in the checkout since `startedAt`, by the file system's clock. */
export async function readReportFiles(checkout: Checkout, startedAt: number): Promise<Report[]> {
  const reports: Report[] = [];
  for (const path of xmlFilesIn(checkout.root)) {
    const { mtimeMs, birthtimeMs, size } = statSync(path);
    if (mtimeMs <= startedAt || size > SIZE_LIMIT) continue;
    const text = readFileSync(path, 'utf8');
    const format = FORMATS.find(({ root }) => root.test(firstTag(text)));
    if (!format || (birthtimeMs <= startedAt && (await isAsCommitted(checkout, path)))) continue;
    const document = await parseXml(text);
    const tests = document ? format.read(document) : [];
    reports.push({ runner: format.runner, tests, complete: Boolean(document), unfinished: [], filtered: false });
  }
  return reports;
}

function* xmlFilesIn(folder: string): Generator<string> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory() && !NOT_SEARCHED.has(entry.name)) yield* xmlFilesIn(join(folder, entry.name));
    else if (entry.isFile() && /\.(xml|trx)$/.test(entry.name)) yield join(folder, entry.name);
  }
}

function firstTag(text: string): string {
  return /<\w+[\s>/]/.exec(text)?.[0] ?? '';
}

/** A committed report that the command merely touched is still the committed one. */
async function isAsCommitted(checkout: Checkout, path: string): Promise<boolean> {
  const file = quote(relative(checkout.cwd, path));
  const command = `git ls-files --error-unmatch -- ${file} && git --no-optional-locks diff --quiet HEAD -- ${file}`;
  return (await checkout.run(command, { label: 'report' })).exitCode === 0;
}
