import { resolve } from 'node:path';
import type { TestResult } from '../model/evidence.ts';
import type { Commands } from '../model/settings.ts';
import { commandsAt } from '../workspace/commands.ts';
import { treeOf } from '../workspace/commits.ts';
import { type BaseWatch, withBase } from './base-watch.ts';
import { rememberAsBase } from './baseline.ts';
import { runBasics } from './basics.ts';
import { cacheKey, readCached, stampsOf, writeCached } from './cache.ts';
import type { Check } from './check.ts';
import { baseHarness } from './harness.ts';
import type { Site } from './measurement.ts';
import { anyFailed, type GateResult, outcomes } from './result.ts';

/** What running a commit showed. */
export interface Inspection {
  gates: GateResult[];
  tests?: TestResult[];
  added?: TestResult[];
  uncovered?: Record<string, number[]>;
}

/** The gates that run the project. `read` are those that only read it: once one fails, nothing costly follows. */
export async function inspect(check: Check, read: Promise<GateResult[]>): Promise<Inspection> {
  const { context, request, change } = check;
  const { workspace } = context;
  if (request.profile.tests === 'if-code-changed' && change.of('docs', 'asset').length === change.files.length) {
    return { gates: [outcomes('tests').unknown('They did not run, because no code changed.')] };
  }
  const commands = await commandsFor(check);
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

async function inspectIn(check: Check, site: Site, base: BaseWatch, _read: Promise<GateResult[]>): Promise<Inspection> {
  const harness = await baseHarness(check.change, site.commands.test ?? '');
  const { gates, measurement, comparison } = await runBasics(check, site, base, harness.size > 0);
  if (!anyFailed(gates)) await rememberAsBase(site, check.request.commit, measurement);
  return { gates, tests: measurement.test?.tests, added: comparison.added };
}

/** The base's, so that a change cannot choose how it is checked. But a first task may add the test runner. */
async function commandsFor({ context: { workspace }, request }: Check): Promise<Commands> {
  const [atBase, atCommit] = await Promise.all([
    commandsAt(workspace, request.base),
    commandsAt(workspace, request.commit),
  ]);
  return { ...atCommit, ...Object.fromEntries(Object.entries(atBase).filter(([, command]) => command)) };
}

async function keyOf({ context: { workspace }, request }: Check, commands: Commands): Promise<string> {
  const { repository, settings } = workspace;
  const { base, commit, profile, mode, itemId, strict } = request;
  const trees = await Promise.all([treeOf(repository, base), treeOf(repository, commit)]);
  const hidden = settings.hiddenTests && stampsOf(resolve(repository.root, settings.hiddenTests));
  const demands = [profile.tests, profile.newTests, profile.coverage, mode, mode === 'bdd' && itemId, strict];
  return cacheKey(workspace, ['inspection', trees, commands, demands, hidden]);
}
