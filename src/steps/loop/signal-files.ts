import { posix } from 'node:path';
import { kindOf } from '../../evidence/file-kinds.ts';
import { matcher } from '../../evidence/gates/paths.ts';
import { parsePackage, testScripts } from '../../evidence/harness.ts';
import type { LoopPlan } from '../../model/loop.ts';
import { TIME } from '../../model/loop-signal.ts';
import type { LoopSteps } from '../../model/loop-steps.ts';
import { listFiles, readFilesAt } from '../../workspace/commits.ts';
import type { Implementations } from '../context.ts';

const MEASURING = /(?:^|[/_.-])(?:bench(?:es|marks?)?|perf|measure|signal|repro(?:duce)?)(?:$|[/_.-])/i;
const MEASURING_FOLDER = /^(?:.*\/)?(?:bench(?:es|marks?)?|perf)(?=\/|$)/i;
const PRODUCT_FOLDER = /(?:^|\/)(?:src|lib|app|pkg|cmd|dist)\//;
const WORD = /"([^"]*)"|'([^']*)'|[^\s"'=;&|<>()]+/g;

type Plan = Omit<LoopPlan, 'protect'>;

export const findSignalFiles: Implementations<LoopSteps>['findSignalFiles'] = async (input, { workspace }) => {
  const { repository, settings } = workspace;
  const manifest = posix.join(settings.folder, 'package.json');
  const [files, texts] = await Promise.all([
    listFiles(repository, input.base),
    readFilesAt(repository, input.base, [manifest]),
  ]);
  return signalFiles(input.plan, { files, folder: settings.folder, manifest: texts.get(manifest) }, input.writesTests);
};

/** What the command names, itself or through package scripts, less the code under test. */
export function signalFiles(
  plan: Plan,
  project: { files: string[]; folder: string; manifest?: string },
  writesTests: boolean,
): string[] {
  const { command } = plan.signal;
  const { files, folder } = project;
  const scripts = /\b(?:npm|pnpm|yarn|bun|--run)\b|--run\b/.test(command)
    ? Object.values(testScripts(parsePackage(project.manifest), command))
    : [];
  const words = [command, ...scripts].flatMap(wordsOf);
  // Elsewhere the gates watch over how tests are run, and the work may need a new dependency.
  const launchers =
    plan.mode === 'fix' || plan.mode === 'feature' || plan.mode === 'prototype'
      ? []
      : [...(scripts.length > 0 ? ['package.json'] : []), ...(words.includes('make') ? ['Makefile'] : [])];
  const paths = [...words.flatMap(spellingsOf), ...launchers].map((word) =>
    posix.join(folder, word).replace(/\/$/, ''),
  );

  const tracked = new Set(files);
  const named = paths.filter((path) => tracked.has(path) && !(writesTests && kindOf(path) === 'test'));
  const own = named.filter((path) => !isUnderTest(plan, files, path));
  // A benchmark's inputs and helpers lie beside it.
  const folders = paths.flatMap((path) => MEASURING_FOLDER.exec(path)?.[0] ?? []);
  const guarded = folders.filter(
    (path) => files.some((file) => file.startsWith(`${path}/`)) && !plan.scope.some((glob) => glob.startsWith(path)),
  );
  return [...new Set([...own, ...guarded.map((path) => `${path}/**`)])];
}

function isUnderTest({ scope, signal, mode }: Plan, files: string[], path: string): boolean {
  if (scope.some((glob) => posix.normalize(glob) === path)) return true;
  const inScope = matcher(scope.length > 0 ? scope : ['**']);
  if (!inScope(path) || MEASURING.test(path) || ['test', 'harness', 'manifest'].includes(kindOf(path))) return false;
  const singledOut = scope.some((glob) => /^(?:\.\/)?[^*.]/.test(glob) && matcher([glob])(path));
  if (singledOut || PRODUCT_FOLDER.test(path) || signal.metric === TIME || mode === 'prototype') return true;
  // A scope of "anything" does not say which is which. A loose script beside other code is taken to measure that code.
  return !files.some((file) => file !== path && kindOf(file) === 'source' && inScope(file));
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
