import type { TestResult } from '../model/evidence.ts';
import { filesOf, isLoadFailure, pairTests, withStatus } from './compare-tests.ts';
import { runCommand, runSetup, runSuite, succeeded } from './measurement.ts';
import { fromBase, type Overlay, withOverlay } from './overlay.ts';
import type { TestRun } from './runners/run-tests.ts';
import { isFilterable } from './suite.ts';
import type { InlineTests } from './syntax/inline-tests.ts';
import type { Trial } from './trial.ts';

interface Request {
  files: string[] | undefined;
  inline: InlineTests[];
  /** Whether to make sure, at some cost, before saying that nothing fails. */
  confirm: boolean;
}

interface Outcome {
  fails: boolean;
  /** The commit's passing tests that fail here. Those that could not even be loaded have no message. */
  red: TestResult[];
  output: string;
}

/** Runs the commit's tests on the base's source. */
export async function runOnBaseSource(trial: Trial, { files, inline, confirm }: Request): Promise<Outcome> {
  const { change, context, site } = trial;
  if (change.of('test', 'harness').length === change.files.length) return { fails: false, red: [], output: '' };
  const mixed: Overlay = new Map(
    inline
      .filter(({ file }) => file.status !== 'added')
      .map(({ file, before, after }) => [file.basePath, `${before.code}\n${after.tests}\n`]),
  );
  context.onActivity("running the new tests on the base's source");
  const overlay = new Map([...(await fromBase(trial, change.of('source', 'docs', 'asset', 'other'))), ...mixed]);
  const outcome = outcomeOf(trial, await trial.runWith(overlay, { label: 'new-tests', files }), files);
  // What was built or installed for the commit may have stood in for the base's source.
  const inDoubt = !outcome.fails && confirm && (site.commands.setup || site.commands.build);
  return inDoubt ? outcomeOf(trial, await inBaseCheckout(trial, mixed, files), files) : outcome;
}

async function inBaseCheckout(trial: Trial, mixed: Overlay, files: string[] | undefined): Promise<TestRun> {
  const { change, context, request, run } = trial;
  const changed = change.of('test', 'harness').filter(({ binary }) => !binary);
  const texts = await Promise.all(changed.map(async ({ path }) => [path, await change.after(path)] as const));
  const narrow = isFilterable(run) && filesOf(run.tests).some((file) => files?.includes(file));
  return context.workspace.withCheckout(request.base, async (checkout) => {
    const site = { ...trial.site, checkout, prefix: 'base-' };
    await runSetup(site);
    return withOverlay(checkout.root, new Map([...texts, ...mixed]), async () => {
      await runCommand(site, 'build');
      return runSuite(site, { label: 'new-tests', files: narrow ? files : undefined });
    });
  });
}

function outcomeOf({ run: onCommit, comparison }: Trial, run: TestRun, files: string[] | undefined): Outcome {
  const passed = withStatus(onCommit.tests, 'passed');
  const { later } = pairTests(passed, run.tests ?? []);
  const unloaded = new Set(filesOf(run.tests?.filter(isLoadFailure)));
  const [added, asked] = [new Set(comparison.added), new Set(files)];
  // A compiler's error or a hang names no test.
  const crashed = !succeeded(run) && withStatus(run.tests, 'failed').every(isLoadFailure);
  const red = passed.flatMap((test) => {
    const there = later.get(test);
    if (there) return there.status === 'failed' ? { ...test, message: there.message ?? '' } : [];
    return unloaded.has(test.file ?? '') || (crashed && (added.has(test) || asked.has(test.file ?? ''))) ? test : [];
  });
  return { fails: onCommit.tests ? red.length > 0 : !succeeded(run), red, output: run.output };
}
