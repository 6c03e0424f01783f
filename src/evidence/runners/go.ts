import { join } from 'node:path';
import { jsonLines } from './events.ts';
import { mayUse, readMatching, wrapTestCommand } from './probe.ts';
import type { Hook, Probe, RawTest, Report, Runner, Unfinished } from './runner.ts';

export interface GoModule {
  path: string;
  folder: string;
}

/** A line of `go test -json`. Our wrapper adds the actions `request` and `exit`. */
interface GoEvent {
  Action: string;
  Package?: string;
  ImportPath?: string;
  FailedBuild?: string;
  Test?: string;
  Output?: string;
  modules?: GoModule[];
  filtered?: boolean;
}

interface Package {
  /** Where each test function is. */
  functions: Map<string, { file: string; line: number }>;
  testFiles: string[];
  /** By test, and under '' what belongs to no test. */
  output: Map<string, string>;
  running: Set<string>;
  tests: RawTest[];
  ending?: 'finished' | 'cut short';
}

const STATUSES: Record<string, RawTest['status']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };

export const go: Runner = { name: 'go test', oneFile: "go test ./<package> -run '<TestName>'", hook, read };

/** The folder or file that an import path stands for. */
export function resolveImport(importPath: string, modules: GoModule[]): string | undefined {
  const owners = modules.filter(({ path }) => `${importPath}/`.startsWith(`${path}/`));
  const [owner] = owners.sort((a, b) => b.path.length - a.path.length);
  return owner && join(owner.folder, importPath.slice(owner.path.length));
}

function hook(probe: Probe): Hook | undefined {
  return mayUse(probe, /\bgo\b/, /^go\.(mod|work)$/) ? wrapTestCommand('go', probe) : undefined;
}

function read(text: string): Omit<Report, 'runner'> {
  const events = [...jsonLines<GoEvent>(text)];
  const { modules = [], filtered = false } = events[0] ?? {};
  const buildOutput = new Map<string | undefined, string>();
  const packages = new Map<string, Package>();
  for (const event of events) {
    if (event.Action === 'build-output') append(buildOutput, event.ImportPath, event.Output);
    if (!event.Package) continue;
    const found = packages.get(event.Package) ?? openPackage(resolveImport(event.Package, modules));
    packages.set(event.Package, found);
    follow(found, event, buildOutput.get(event.FailedBuild));
  }
  const all = [...packages.values()];
  return {
    tests: all.flatMap(({ tests }) => tests),
    complete: events.at(-1)?.Action === 'exit' && all.every(({ ending }) => ending === 'finished'),
    unfinished: all.filter(({ ending }) => ending !== 'finished').flatMap(unfinishedIn),
    filtered,
  };
}

function openPackage(folder: string | undefined): Package {
  const opened: Package = { functions: new Map(), testFiles: [], output: new Map(), running: new Set(), tests: [] };
  if (!folder) return opened;
  for (const { name, text } of readMatching(folder, (name) => name.endsWith('_test.go'))) {
    const file = join(folder, name);
    opened.testFiles.push(file);
    for (const [index, line] of text.split('\n').entries()) {
      const declared = /^func (\w+)\(/.exec(line)?.[1];
      if (declared) opened.functions.set(declared, { file, line: index + 1 });
    }
  }
  return opened;
}

function follow(state: Package, { Action, Test = '', Output }: GoEvent, buildErrors: string | undefined): void {
  const status = STATUSES[Action];
  if (Action === 'run') state.running.add(Test);
  if (Output && !/^\s*(=== |--- (PASS|FAIL|SKIP))/.test(Output)) append(state.output, Test, Output);
  if (status && Test) endTest(state, Test, status);
  else if (status) endPackage(state, status, buildErrors);
}

function endTest(state: Package, test: string, status: RawTest['status']): void {
  const message = state.output.get(test)?.replace(/^ +/gm, '') ?? 'A subtest failed.';
  state.tests.push({ ...placeOf(state, test), status, message });
  state.running.delete(test);
  state.output.delete(test);
}

function endPackage(state: Package, status: RawTest['status'], buildErrors: string | undefined): void {
  const output = state.output.get('') ?? '';
  // A package that exits 0 before its tests is "ok", but never prints PASS.
  const exitedEarly = status === 'passed' && state.testFiles.length > 0 && !/PASS$/m.test(output);
  state.ending = exitedEarly ? 'cut short' : 'finished';
  if (status !== 'failed') return;
  // A crash or go's own timeout ends the package in the middle of a test.
  for (const test of [...state.running]) endTest(state, test, 'failed');
  if (state.tests.some((test) => test.status === 'failed')) return;
  // When a package does not compile, none of its test files loads.
  const files = state.testFiles.length > 0 ? state.testFiles : [undefined];
  for (const file of files) state.tests.push({ name: [], file, status, message: buildErrors ?? output });
}

function unfinishedIn(state: Package): Unfinished[] {
  if (state.running.size > 0) return [...state.running].map((test) => placeOf(state, test));
  return state.testFiles.map((file) => ({ file, name: [] }));
}

function placeOf({ functions }: Package, test: string): Pick<RawTest, 'name' | 'file' | 'line'> {
  const name = test.split('/');
  return { name, ...functions.get(name[0] ?? '') };
}

function append<Key>(texts: Map<Key, string>, key: Key, text = ''): void {
  texts.set(key, (texts.get(key) ?? '') + text);
}
