import { posix } from 'node:path';
import { kindOf } from '../../evidence/file-kinds.ts';
import { matcher } from '../../evidence/gates/paths.ts';
import { parsePackage, testScripts } from '../../evidence/harness.ts';
import type { LoopPlan } from '../../model/loop.ts';
import { comparesMetric, TIME } from '../../model/loop-signal.ts';
import type { LoopSteps } from '../../model/loop-steps.ts';
import { listFiles, readFilesAt } from '../../workspace/commits.ts';
import type { Implementations } from '../context.ts';

const MEASURING = /(?:^|[/_.-])(?:bench(?:es|marks?)?|perf|measure|signal|repro(?:duce)?)(?:$|[/_.-])/i;
const MEASURING_FOLDER = /^(?:.*\/)?(?:bench(?:es|marks?)?|perf)(?=\/|$)/i;
const PRODUCT_FOLDER = /(?:^|\/)(?:src|lib|app|pkg|cmd|dist)\//;
const SCRIPT_RUNNER = /\b(?:npm|pnpm|yarn|bun)\b|--run\b/;
/** What these are given is looked at, and not run. */
const READER = /(?:^|[;&|("']\s*)(?:wc|cat|stat|du|ls|grep|head|tail|gzip|brotli|zstd)\s([^;&|)]*)/g;
const INPUT = /(?:^|[/_.-])(?:data(?:sets?)?|fixtures?|inputs?|samples?|workloads?|corpus)(?:$|[/_.-])/i;
const WORD = /"([^"]*)"|'([^']*)'|[^\s"'=;&|<>()]+/g;

type Plan = Omit<LoopPlan, 'protect'>;

interface Project {
  files: string[];
  folder: string;
  /** The text of its package.json. */
  manifest?: string;
}

export const findSignalFiles: Implementations<LoopSteps>['findSignalFiles'] = async (input, { workspace }) => {
  const { repository, settings } = workspace;
  const manifest = posix.join(settings.folder, 'package.json');
  const [files, texts] = await Promise.all([
    listFiles(repository, input.base),
    readFilesAt(repository, input.base, [manifest]),
  ]);
  const project = { files, folder: settings.folder, manifest: texts.get(manifest) };
  const own = signalFiles(input.plan, project, input.writesTests);
  const scripts = own.filter((path) => kindOf(path) === 'source' && files.includes(path));
  return [...new Set([...own, ...inputsOf(input.plan, project, await readFilesAt(repository, input.base, scripts))])];
};

/** The helpers and data that the signal's scripts name. The rest of what they name is the code under test. */
export function inputsOf({ scope }: Plan, { files, folder }: Project, scripts: Map<string, string>): string[] {
  const named = new Set(
    [...scripts].flatMap(([script, text]) =>
      (text.match(/[\w./-]+/g) ?? [])
        .flatMap(spellingsOf)
        .flatMap((name) => [posix.join(folder, name), posix.join(posix.dirname(script), name)]),
    ),
  );
  return files.filter(
    (path) =>
      named.has(path) &&
      (MEASURING.test(path) || (INPUT.test(path) && kindOf(path) !== 'source')) &&
      !PRODUCT_FOLDER.test(path) &&
      !isSingledOut(scope, path),
  );
}

/** What the command names, itself or through package scripts, less the code under test. */
export function signalFiles(plan: Plan, project: Project, writesTests: boolean): string[] {
  const { files } = project;
  const paths = pathsNamed(plan, project);
  const tracked = new Set(files);
  const own = paths
    .filter((path) => tracked.has(path) && !(writesTests && kindOf(path) === 'test'))
    .filter((path) => !isUnderTest(plan, project, path));
  const isWholeScope = (path: string): boolean =>
    plan.scope.length > 0 && plan.scope.every((glob) => glob.startsWith(path));
  // A benchmark's inputs and helpers lie beside it.
  const folders = paths
    .flatMap((path) => MEASURING_FOLDER.exec(path)?.[0] ?? [])
    .filter((path) => files.some((file) => file.startsWith(`${path}/`)) && !isWholeScope(path));
  return [...new Set([...own, ...folders.map((path) => `${path}/**`)])];
}

/** Every word that might be a path. */
function pathsNamed({ mode, signal: { command } }: Plan, { folder, manifest }: Project): string[] {
  const scripts = SCRIPT_RUNNER.test(command) ? Object.values(testScripts(parsePackage(manifest), command)) : [];
  const words = [command, ...scripts].flatMap(wordsOf);
  const names = words.flatMap(spellingsOf);
  // In the other modes the gates watch over how tests are run, and the work may need a new dependency.
  if (comparesMetric(mode) || mode === 'debug') {
    if (scripts.length > 0) names.push('package.json');
    if (words.includes('make')) names.push('Makefile');
  }
  return names.map((name) => posix.join(folder, name).replace(/\/$/, ''));
}

function isUnderTest({ scope, signal, mode }: Plan, { files, folder }: Project, path: string): boolean {
  const measures = MEASURING.test(path) || kindOf(path) === 'test' || kindOf(path) === 'harness';
  if (scope.includes(path)) return !measures || scope.length === 1;
  const inScope = matcher(scope.length > 0 ? scope : ['**']);
  if (!inScope(path) || measures || kindOf(path) === 'manifest') return false;
  const read = [...signal.command.matchAll(READER)].flatMap(([, words = '']) => wordsOf(words));
  if (read.some((word) => posix.join(folder, word) === path) || isSingledOut(scope, path)) return true;
  if (PRODUCT_FOLDER.test(path) || signal.metric === TIME || mode === 'prototype') return true;
  // A scope of "anything" does not say which is which. A loose script beside other code is taken to measure that code.
  return !files.some((file) => file !== path && kindOf(file) === 'source' && inScope(file));
}

/** By a glob that does not begin with a wildcard. */
function isSingledOut(scope: string[], path: string): boolean {
  return scope.some((glob) => /^(?:\.\/)?[^*.!]/.test(glob) && matcher([glob])(path));
}

function wordsOf(line: string): string[] {
  return [...line.matchAll(WORD)].flatMap(([word, double, single]) => {
    const quoted = double ?? single;
    return quoted === undefined ? [word] : [quoted, ...wordsOf(quoted)];
  });
}

/** `node bench` runs bench.js, `python -m tools.bench` runs tools/bench.py, and pytest takes `file::test`. */
function spellingsOf(word: string): string[] {
  return [word.replace(/::.*/, ''), `${word}.js`, `${word.replaceAll('.', '/')}.py`];
}
