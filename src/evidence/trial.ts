import { listFiles } from '../workspace/commits.ts';
import { splitEntries } from '../workspace/repository.ts';
import type { Check } from './check.ts';
import { type Comparison, filesOf } from './compare-tests.ts';
import { holdsTests, isTestName, subjectOf } from './file-kinds.ts';
import { type CheckCommand, runCommand, runSuite, type Site, type TestSelection } from './measurement.ts';
import { type Overlay, withOverlay } from './overlay.ts';
import type { TestRun } from './runners/run-tests.ts';
import { isFilterable } from './suite.ts';

/** A commit whose suite has run, in a checkout that is still set up. What the deeper gates work with. */
export interface Trial extends Check {
  site: Site;
  run: TestRun;
  onBase: TestRun | undefined;
  greenOnBase: CheckCommand[];
  comparison: Comparison;
  /** The base's test scripts and runner settings. Empty when they are unchanged. */
  harness: Overlay;
  /** Runs tests with other files in place. `files` are as the repository names them. */
  runWith(overlay: Overlay, selection: TestSelection & { rebuild?: boolean }): Promise<TestRun>;
}

export async function startTrial(facts: Omit<Trial, 'runWith'>): Promise<Trial> {
  const { site, run, onBase, request, context } = facts;
  const { repository } = context.workspace;
  const tracked = new Set(await listFiles(repository, request.commit));
  const reported = filesOf([...(run.tests ?? []), ...(onBase?.tests ?? [])]);
  // Some projects compile their tests, and the runner then names the compiled files.
  const compiled = filesOf(run.tests).some((file) => !tracked.has(file) && /\.[cm]?js$/.test(file));
  const asReported = (path: string): string[] =>
    compiled ? [path, ...reported.filter((file) => !tracked.has(file) && subjectOf(file) === subjectOf(path))] : [path];
  let builtFromOverlay = false;

  const runWith: Trial['runWith'] = (overlay, { rebuild = compiled, files, ...selection }) =>
    withOverlay(site.checkout.root, overlay, async () => {
      if (rebuild || builtFromOverlay) await runCommand({ ...site, prefix: `${selection.label}-` }, 'build');
      builtFromOverlay = rebuild;
      const narrowed = files?.length && isFilterable(run) ? [...new Set(files)].flatMap(asReported) : undefined;
      return runSuite(site, { ...selection, files: narrowed });
    });
  return { ...facts, runWith };
}

/** The commit's test files that name any of these files, by their own name or in their text. */
export async function testsMentioning({ context, request }: Check, paths: string[]): Promise<string[]> {
  const subjects = [...new Set(paths.map(subjectOf))].filter(Boolean);
  const { repository } = context.workspace;
  const tests = (await listFiles(repository, request.commit)).filter(holdsTests);
  if (subjects.length === 0 || tests.length === 0) return [];
  const named = tests.filter((path) => subjects.includes(subjectOf(path)));
  const search = [
    'grep',
    '-l',
    '-z',
    '-I',
    '-F',
    '-w',
    '-f',
    '-',
    request.commit,
    '--',
    ':(icase)*test*',
    ':(icase)*spec*',
  ];
  const found = splitEntries(await repository.git(search, { input: subjects.join('\n'), allowExit: [1] }));
  return [...new Set([...named, ...found.map((entry) => entry.slice(request.commit.length + 1)).filter(holdsTests)])];
}

/** The test files among these, and those that use the rest. Undefined, for the whole suite, when no test names the rest. */
export async function testFilesFor(
  check: Check,
  paths: string[],
  run: TestRun | undefined,
): Promise<string[] | undefined> {
  const reported = new Set(filesOf(run?.tests));
  const helpers = paths.filter((path) => !reported.has(path) && !isTestName(path));
  const users = await testsMentioning(check, helpers);
  if (helpers.length > 0 && users.length === 0) return undefined;
  return [...paths.filter((path) => reported.has(path) || holdsTests(path)), ...users];
}
