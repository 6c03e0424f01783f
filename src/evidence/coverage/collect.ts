import { lstatSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isInside } from '../../workspace/folders.ts';
import { jsonLines } from '../runners/events.ts';
import { readMatching } from '../runners/probe.ts';
import type { Probe } from '../runners/runner.ts';
import { type Coverage, type Measurement, merge } from './coverage.ts';
import { readGoProfile } from './go.ts';
import { countsEveryLine, type IstanbulReport, readIstanbul } from './istanbul.ts';
import { readPython } from './python.ts';
import type { ProcessCoverage } from './v8-counts.ts';

const LANGUAGES = { javascript: /\.[cm]?[jt]sx?$/, python: /\.py$/ };

interface Advice {
  language: keyof typeof LANGUAGES;
  advice: string;
}

interface V8Scope {
  /** The files that would have been seen, had a test loaded them. */
  watched: string[];
  /** Where Node itself wrote counts: for the processes that tests started, or for the project's own c8. */
  folder?: string;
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
  const scopes = [...written<V8Scope>(probe, 'v8-scope')];
  const watched = new Set(scopes.flatMap((scope) => scope.watched));
  const usesV8 = scripts.length > 0 && scopes.length > 0;
  const measurements: Measurement[] = [
    ...(await istanbulMeasurements(probe, wanted)),
    ...[...written<Parameters<typeof readPython>[0]>(probe, 'python')].flatMap(readPython),
    ...[...written<Parameters<typeof readGoProfile>[0]>(probe, 'go')].flatMap((go) => readGoProfile(go, wanted)),
    ...(usesV8 ? await (await import('./v8.ts')).readV8(v8Processes(probe, scopes), { scripts, watched, root }) : []),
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
  const advice =
    paths.map(adviceFor).find(Boolean) ?? (scripts.some((path) => watched.has(path)) ? NO_SOURCE_MAPS : undefined);
  if (advice) return { unavailable: advice };
  const [anything] = readMatching(probe.folder, (name) => name.endsWith('.coverage'));
  return anything ? coverage : { unavailable: NO_RUNNER };
}

async function istanbulMeasurements(probe: Probe, wanted: Set<string>): Promise<Measurement[]> {
  // Istanbul's own writer spreads its one object over lines.
  const reports = [...textsOf(probe, 'istanbul')].flatMap((text) => [
    ...jsonLines<IstanbulReport>(text.replaceAll('\n', '')),
  ]);
  const files = reports.flatMap((report) => Object.entries(report)).filter(([path]) => wanted.has(path));
  const measurements = files.map(async ([path, file]) => {
    const measured = readIstanbul({ [path]: file });
    return countsEveryLine(file) ? (await import('./v8.ts')).keepToStatements(measured) : measured;
  });
  return (await Promise.all(measurements)).flat();
}

function* written<T>(probe: Probe, format: string): Generator<T> {
  for (const text of textsOf(probe, format)) yield* jsonLines<T>(text);
}

function* textsOf({ folder }: Probe, format: string): Generator<string> {
  const isOfFormat = (name: string): boolean => name.startsWith(`${format}.`) && name.endsWith('.coverage');
  for (const { text } of readMatching(folder, isOfFormat)) yield text;
}

/** One at a time, since each can be megabytes. */
function* v8Processes(probe: Probe, scopes: V8Scope[]): Generator<ProcessCoverage> {
  yield* written<ProcessCoverage>(probe, 'v8');
  const { root, temp } = probe.checkout;
  for (const folder of new Set(scopes.flatMap((scope) => scope.folder ?? []))) {
    if (!isInside(folder, root) && !isInside(folder, temp)) continue;
    for (const { text } of readMatching(folder, (name) => /^coverage-.*\.json$/.test(name))) {
      yield* jsonLines<ProcessCoverage>(text);
    }
  }
}

function isFile(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}
