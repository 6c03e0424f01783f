import type { TestResult } from '../model/evidence.ts';
import type { Commands } from '../model/settings.ts';
import { treeOf } from '../workspace/commits.ts';
import { configuredPath } from '../workspace/folders.ts';
import { type BaseWatch, withBase } from './base-watch.ts';
import { rememberAsBase } from './baseline.ts';
import { runBasics } from './basics.ts';
import { cacheKey, readCached, stampsOf, writeCached } from './cache.ts';
import type { Check } from './check.ts';
import { deeperGates } from './gates/deeper.ts';
import { scenariosGate } from './gates/scenarios.ts';
import { baseHarness } from './harness.ts';
import { CHECK_COMMANDS, type Site, succeeded } from './measurement.ts';
import { anyFailed, type GateResult, outcomes } from './result.ts';
import { startTrial } from './trial.ts';

/** What running a commit showed. */
export interface Inspection {
  gates: GateResult[];
  tests?: TestResult[];
  added?: TestResult[];
}

/** The gates that run the project. `read` are those that only read it: once one fails, nothing costly follows. */
export async function inspect(check: Check, commands: Commands, read: Promise<GateResult[]>): Promise<Inspection> {
  const { context, request, change } = check;
  const { workspace } = context;
  if (request.profile.tests === 'if-code-changed' && change.of('docs', 'asset').length === change.files.length) {
    return { gates: [outcomes('tests').unknown('They did not run, because no code changed.')] };
  }
  const key = await keyOf(check, commands);
  const cached = readCached<Inspection>(workspace, key);
  if (cached) return cached;

  const inspection = await withBase(context, request.base, (base) =>
    workspace.withCheckout(request.commit, (checkout) =>
      inspectIn(check, { context, checkout, commands, prefix: '', limit: base.limit }, base, read),
    ),
  );
  const lasts = inspection.gates.every(({ status, transient }) => status !== 'fail' && !transient);
  if (lasts && !anyFailed(await read)) writeCached(workspace, key, inspection);
  return inspection;
}

async function inspectIn(check: Check, site: Site, base: BaseWatch, read: Promise<GateResult[]>): Promise<Inspection> {
  const harness = await baseHarness(check, site.commands.test ?? '');
  const { gates, measurement, onBase, comparison } = await runBasics(check, site, base, harness.size > 0);
  const found = { tests: measurement.test?.tests, added: comparison.added };
  if (!anyFailed(gates)) await rememberAsBase(site, check.request.commit, measurement);
  const testsPass = gates.some(({ name, status }) => name === 'tests' && status === 'pass');
  if (!measurement.test || !testsPass) return { ...found, gates };

  const bdd = check.request.mode === 'bdd' ? await scenariosGate(check, site, measurement.test) : undefined;
  const sofar = bdd ? [...gates, bdd.gate] : gates;
  const run = { ...measurement.test, coverage: (bdd?.run ?? measurement.test).coverage };
  const greenOnBase = CHECK_COMMANDS.filter((name) => onBase[name] && succeeded(onBase[name]));
  const trial = await startTrial({ ...check, site, run, onBase: onBase.test, greenOnBase, comparison, harness });
  const deeper = await deeperGates(trial, [...(await read), ...sofar]);
  return { ...found, tests: bdd?.run.tests ?? found.tests, gates: [...sofar, ...deeper] };
}

async function keyOf({ context: { workspace }, request }: Check, commands: Commands): Promise<string> {
  const { repository, settings } = workspace;
  const { base, commit, profile, mode, itemId, strict, moved } = request;
  const trees = await Promise.all([treeOf(repository, base), treeOf(repository, commit)]);
  const hidden = settings.hiddenTests && stampsOf(configuredPath(repository.root, settings.hiddenTests));
  const demands = [profile.tests, profile.newTests, profile.coverage, mode, mode === 'bdd' && itemId, strict, moved];
  return cacheKey(workspace, ['inspection', trees, commands, demands, hidden]);
}
