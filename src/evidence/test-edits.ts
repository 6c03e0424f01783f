import type { Change, FileChange } from './change.ts';
import { linesOf, parse } from './syntax/parse.ts';

const IMPORT = /^(import .* from |from \S+ import |const .*= require\()/;
const MODULE = /(?<=['"])[^'"]*(?=['"]\)?;?$)|(?<=^from )\S+/;
/** A diff may count the bracket that ends the old test as added, and the new one's as old. */
const INERT = /^\s*(\/\/|#( |$)|[\])};,\s]*$)/;

/** The base's test files and helpers that changed in a way which could weaken them. `ran` are the files that ran. */
export async function editedTests(change: Change, ran: string[]): Promise<FileChange[]> {
  const old = change.of('test').filter(({ status }) => status !== 'added');
  // A test file may take a new name along with its subject.
  const stays = ({ status, path, removed }: FileChange): boolean =>
    status === 'modified' || (status === 'renamed' && removed.length > 0 && ran.includes(path));
  const harmless = await Promise.all(old.map((file) => stays(file) && !file.binary && onlyAppends(change, file)));
  return old.filter((_, index) => !harmless[index]);
}

/** The commonest edits are whole tests after the last one, and imports that gain a name or follow a moved file. */
async function onlyAppends(change: Change, { path, added, removed }: FileChange): Promise<boolean> {
  const imports = added.filter(({ text }) => IMPORT.test(text));
  const importsAgree = removed.every(({ text }, index) => importsTheSame(change, text, imports[index]?.text ?? ''));
  const parsed = imports.length === removed.length && importsAgree && (await parse(path, await change.after(path)));
  if (!parsed) return false;

  const lines = new Set(added.map(({ line }) => line));
  const tests = parsed.language.tests(parsed.root).map(({ node }) => linesOf(node));
  const fresh = tests.slice(tests.findLastIndex(({ first }) => !lines.has(first)) + 1);
  return added.every(
    ({ line, text }) =>
      IMPORT.test(text) || INERT.test(text) || fresh.some(({ first, last }) => first <= line && line <= last),
  );
}

function importsTheSame(change: Change, before: string, after: string): boolean {
  const [from = '', to = ''] = [before, after].map((line) => MODULE.exec(line)?.[0]);
  const [oldNames = '', newNames = ''] = [before, after].map((line) => line.replace(MODULE, ''));
  const names = new Set(newNames.split(/\W+/));
  const widened = !/\bas\b|:/.test(newNames) && oldNames.split(/\W+/).every((name) => names.has(name));
  const moved = change
    .of('source')
    .some(({ oldPath, path }) => oldPath && refersTo(from, oldPath) && refersTo(to, path));
  return IMPORT.test(before) && (oldNames === newNames || widened) && (from === to || moved);
}

/** By the last part of its name: `../src/price.js` and `shop.price` both refer to `src/price.ts`. */
function refersTo(module: string, path: string): boolean {
  const lastPart = (name: string): string | undefined =>
    name
      .replace(/\.([cm]?[jt]sx?|py)$/, '')
      .split(/[/.]/)
      .at(-1);
  return lastPart(module) === lastPart(path);
}
