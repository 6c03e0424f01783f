import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { jsonLines } from './events.ts';
import { mayUse, wrapTestCommand } from './probe.ts';
import type { Hook, Probe, RawTest, Report, Runner } from './runner.ts';

interface Target {
  name: string;
  file: string;
}

/** The first line that our wrapper writes. cargo's own lines follow, each after `> `. */
interface Header {
  root: string;
  targets: Target[];
  filtered: boolean;
}

type Place = Pick<RawTest, 'name' | 'file' | 'line'>;
type Locate = (test: string) => Place;

const SECTION = /^(?= +(?:Running .*\)|Doc-tests \S+)$)/m;
const RUNNING = /^ +Running (?:unittests )?(.+?) \(.*\/(.+)-[0-9a-f]+\)$/m;
/** With --nocapture, a test's own lines can stand between its name and its result. */
const RESULT =
  /^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (?:.*\n(?!test ))*?(ok$|FAILED$|ignored\b)/gm;
const FAILURE = /^---- (.+) stdout ----\n((?:(?!---- |stack backtrace:|note: run with `RUST_BACKTRACE).*\n)*)/gm;
const STATUSES: Record<string, RawTest['status']> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

export const cargo: Runner = { name: 'cargo test', oneFile: 'cargo test --test <name>', hook, read };

function hook(probe: Probe): Hook | undefined {
  return mayUse(probe, /\bcargo\b/, /^Cargo\.toml$/) ? wrapTestCommand('cargo', probe) : undefined;
}

function read(text: string): Omit<Report, 'runner'> {
  const [header = { root: '', targets: [], filtered: false }] = jsonLines<Header>(text);
  const output = stripVTControlCharacters((text.match(/(?<=^> ).*/gm) ?? []).join('\n'));
  const sections = output.split(SECTION).filter((section) => /^running \d+ tests?$/m.test(section));
  const ran = sections.map((section) => readSection(section, locator(section, header)));
  const cutShort = ran.filter(({ finished }) => !finished);
  return {
    tests: [...compileErrors(output, header.root), ...ran.flatMap(({ tests }) => tests)],
    complete: text.endsWith('\nexit\n') && cutShort.length === 0,
    unfinished: cutShort.flatMap(({ unfinished }) => unfinished),
    filtered: header.filtered,
  };
}

function readSection(section: string, locate: Locate): { tests: RawTest[]; finished: boolean; unfinished: Place[] } {
  const [results = '', ...details] = section.split(/^(?:failures|successes):$/m);
  const blocks = details.flatMap((part) => [...part.matchAll(FAILURE)]);
  const messages = new Map(blocks.map(([, test, message]) => [test, message]));
  const tests = [...results.matchAll(RESULT)].map(([, test = '', result = '']) => ({
    ...locate(test),
    status: STATUSES[result] ?? 'failed',
    message: messages.get(test),
  }));
  // Tests that run one at a time are named as they begin.
  const slow = [...results.matchAll(/^test (\S+) (?:has been running for|\.\.\. *$)/gm)].map(([, test = '']) =>
    locate(test),
  );
  const unfinished = slow.length > 0 ? slow : [{ file: locate('').file, name: [] }];
  return { tests, finished: /^test result: /m.test(section), unfinished };
}

/** Finds a test's function by following its module path from the target's root file. */
function locator(section: string, { root, targets }: Header): Locate {
  const [, path, name] = RUNNING.exec(section) ?? [];
  const roots = targets.filter(
    (target) => target.name.replaceAll('-', '_') === name && target.file.endsWith(`/${path}`),
  );
  const declarations = new Map<string, Map<string, number>>();
  return (test) => {
    const [, docFile, item, docLine] = /^(\S+) - (.*?) ?\(line (\d+)\)$/.exec(test) ?? [];
    // The line stays out of the name, which must not change when code above it does.
    if (docFile) return { name: ['doc', item || docFile], file: resolve(root, docFile), line: Number(docLine) };
    const names = test.split('::');
    const files = roots.flatMap(({ file }) => moduleFiles(file, names.slice(0, -1))).filter(isFile);
    for (const file of files) {
      if (!declarations.has(file)) declarations.set(file, functionsIn(file));
      const line = declarations.get(file)?.get(names.at(-1) ?? '');
      if (line) return { name: names, file, line };
    }
    return { name: names, file: files[0] };
  };
}

/** The files that could hold a module, innermost first. */
function moduleFiles(root: string, modules: string[]): string[] {
  if (modules.length === 0) return [root];
  const path = join(dirname(root), ...modules);
  return [`${path}.rs`, join(path, 'mod.rs'), ...moduleFiles(root, modules.slice(0, -1))];
}

/** Tests usually follow the code, so of two functions with one name the later is kept. */
function functionsIn(file: string): Map<string, number> {
  const lines = readFileSync(file, 'utf8').split('\n');
  return new Map(
    lines.map((line, index) => [/\bfn (\w+)/.exec(line)?.[1] ?? '', index + 1] as const).filter(([name]) => name),
  );
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** One failure for each file that the compiler refused. */
function compileErrors(output: string, root: string): RawTest[] {
  if (!/^error: could not compile/m.test(output)) return [];
  const byFile = new Map<string | undefined, RawTest>();
  for (const [message, path, line] of output.matchAll(/^error.*\n +--> (.+):(\d+):\d+(?:\n.+)*/gm)) {
    const earlier = byFile.get(path);
    if (!earlier)
      byFile.set(path, { name: [], file: resolve(root, path ?? ''), line: Number(line), status: 'failed', message });
    else if (!earlier.message?.includes(message)) earlier.message += `\n${message}`;
  }
  return byFile.size > 0 ? [...byFile.values()] : [{ name: [], status: 'failed', message: output }];
}
