import { existsSync, lstatSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isInside } from '../../workspace/folders.ts';
import { jsonLines } from '../runners/events.ts';
import { readMatching } from '../runners/probe.ts';
import type { Probe } from '../runners/runner.ts';
import { type Coverage, type Measurement, merge } from './coverage.ts';
import { readGoProfile } from './go.ts';
import { readIstanbul } from './istanbul.ts';
import { readPython } from './python.ts';
import type { ProcessCoverage } from './v8-counts.ts';

const LANGUAGES = { javascript: /\.[cm]?[jt]sx?$/, python: /\.py$/ };

interface Advice {
  language: keyof typeof LANGUAGES;
  advice: string;
}

const NO_RUNNER =
  'Coverage needs a test command that runs node:test, mocha, cucumber-js, jest, vitest, pytest or go test, on files in that language.';
const NO_SOURCE_MAPS = 'The tests ran built or rewritten code without source maps. Turn source maps on in the build.';

/** Loads what converting V8's counts needs. Call it while something else runs. */
export async function preloadCoverage(paths: string[]): Promise<void> {
  if (paths.some((path) => LANGUAGES.javascript.test(path))) await (await import('./v8.ts')).warmUp();
}

/** Brings together what the hooks left in `<format>.<id>.coverage` files, for the given paths from the root. */
export async function collectCoverage(probe: Probe, paths: string[]): Promise<Coverage | { unavailable: string }> {
  const { root } = probe.checkout;
  const wanted = new Set(paths.map((path) => join(root, path)).filter(isFile));
  const scripts = [...wanted].filter((path) => LANGUAGES.javascript.test(path));
  const usesV8 = scripts.length > 0 && v8Folders(probe).size > 0;
  const measurements: Measurement[] = [
    ...[...written<Parameters<typeof readIstanbul>[0]>(probe, 'istanbul')].flatMap(readIstanbul),
    ...[...written<Parameters<typeof readPython>[0]>(probe, 'python')].flatMap(readPython),
    ...[...written<Parameters<typeof readGoProfile>[0]>(probe, 'go')].flatMap((go) => readGoProfile(go, wanted)),
    ...(usesV8 ? await (await import('./v8.ts')).readV8(v8Processes(probe), scripts, root) : []),
  ];

  // When one runner of a language could not measure, what the others missed may well have run.
  const blind = [...written<Advice>(probe, 'unavailable')];
  const adviceFor = (path: string) => blind.find(({ language }) => LANGUAGES[language]?.test(path))?.advice;
  const coverage: Coverage = new Map();
  for (const [path, measured] of measurements) {
    if (!wanted.has(path) || adviceFor(path)) continue;
    const earlier = coverage.get(relative(root, path));
    coverage.set(relative(root, path), earlier ? merge(earlier, measured) : measured);
  }
  if (coverage.size > 0) return coverage;
  const advice = paths.map(adviceFor).find(Boolean) ?? (usesV8 ? NO_SOURCE_MAPS : undefined);
  if (advice) return { unavailable: advice };
  const [anything] = readMatching(probe.folder, (name) => name.endsWith('.coverage'));
  return anything ? coverage : { unavailable: NO_RUNNER };
}

function* written<T>({ folder }: Probe, format: string): Generator<T> {
  const isOfFormat = (name: string): boolean => name.startsWith(`${format}.`) && name.endsWith('.coverage');
  for (const { text } of readMatching(folder, isOfFormat)) yield* jsonLines<T>(text);
}

/** Where Node itself wrote counts: for the processes that tests started, or for the project's own c8. */
function v8Folders(probe: Probe): Set<string> {
  return new Set([...written<{ folder: string }>(probe, 'v8-folder')].map(({ folder }) => resolve(folder)));
}

/** One at a time, since each can be megabytes. */
function* v8Processes(probe: Probe): Generator<ProcessCoverage> {
  yield* written<ProcessCoverage>(probe, 'v8');
  const { root, temp } = probe.checkout;
  for (const folder of v8Folders(probe)) {
    if (!existsSync(folder) || !(isInside(folder, root) || isInside(folder, temp))) continue;
    for (const { text } of readMatching(folder, (name) => /^coverage-.*\.json$/.test(name))) {
      yield* jsonLines<ProcessCoverage>(text);
    }
  }
}

function isFile(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}
