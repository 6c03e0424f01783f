import type { Commands } from '../model/settings.ts';
import { CONFIG_FILE } from '../project/config.ts';
import { listFiles, treeOf } from '../workspace/commits.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { cacheKey, forgetCached, readCached, writeCached } from './cache.ts';
import type { EvidenceContext } from './check.ts';
import { commandsOf } from './commands.ts';
import { kindOf } from './file-kinds.ts';
import {
  CHECK_COMMANDS,
  couldNotStart,
  isGreen,
  type Measurement,
  runCommand,
  runSetup,
  runSuite,
  type Site,
  succeeded,
} from './measurement.ts';
import { GENEROUS_MS } from './time-limit.ts';

/** How the base did. */
export interface Baseline {
  measurement: Measurement;
  /** It comes from an earlier run, and the machine may have changed since. */
  remembered: boolean;
}

interface Shared {
  baseline: Promise<Baseline>;
  /** Of whoever started the measurement. */
  signal?: AbortSignal;
  done?: Baseline;
}

const measurements = new WeakMap<Workspace, Map<string, Shared>>();

/** One measurement serves all who ask for the same tree. Passing the `stale` one has it measured again. */
export async function baselineOf(context: EvidenceContext, base: string, stale?: Baseline): Promise<Baseline> {
  const { workspace, signal } = context;
  const commands = await commandsOf(workspace, base);
  const key = await keyOf(workspace, base, commands);
  const table = tableOf(workspace);
  for (;;) {
    let shared = table.get(key);
    if (!shared || (stale && shared.done === stale)) {
      const cached = stale ? undefined : readCached<Measurement>(workspace, key);
      shared = cached ? settled(cached, true) : startMeasuring(context, base, commands, key);
      table.set(key, shared);
    }
    try {
      // Whoever started it waits for its processes to end.
      return await (shared.signal === signal ? shared.baseline : unlessAborted(shared.baseline, signal));
    } catch (error) {
      if (signal.aborted || !shared.signal?.aborted) throw error;
    }
  }
}

/** What is known about the base without running anything. */
export async function knownBaseline(workspace: Workspace, base: string): Promise<Measurement | undefined> {
  const key = await keyOf(workspace, base, await commandsOf(workspace, base));
  return tableOf(workspace).get(key)?.done?.measurement ?? readCached<Measurement>(workspace, key);
}

/** A commit that was checked may be the base of the next item. */
export async function rememberAsBase(site: Site, commit: string, measurement: Measurement): Promise<void> {
  const { workspace } = site.context;
  const key = await keyOf(workspace, commit, site.commands);
  const kept = { ...measurement, test: measurement.test && { ...measurement.test, coverage: undefined } };
  if (!tableOf(workspace).has(key)) tableOf(workspace).set(key, settled(kept, false));
  saveIfGreen(workspace, key, kept);
}

/** A base that holds no project yet has nothing to run, whatever commands are configured for the one to come. */
export async function isBlank({ repository }: Workspace, base: string): Promise<boolean> {
  const files = await listFiles(repository, base);
  return files.every((path) => path.startsWith('.') || path === CONFIG_FILE || kindOf(path) === 'docs');
}

function startMeasuring(context: EvidenceContext, base: string, commands: Commands, key: string): Shared {
  const { workspace, signal } = context;
  const finish = (measurement: Measurement): Baseline => {
    const broken =
      (measurement.setup && !succeeded(measurement.setup)) || (measurement.test && couldNotStart(measurement.test));
    if (broken) tableOf(workspace).delete(key);
    saveIfGreen(workspace, key, measurement);
    shared.done = { measurement, remembered: false };
    return shared.done;
  };
  const forget = (error: unknown): never => {
    tableOf(workspace).delete(key);
    throw error;
  };
  const shared: Shared = { signal, baseline: measure(context, base, commands).then(finish, forget) };
  return shared;
}

async function measure(context: EvidenceContext, base: string, commands: Commands): Promise<Measurement> {
  if (!commands.setup && !commands.test && !CHECK_COMMANDS.some((name) => commands[name])) return {};
  if (await isBlank(context.workspace, base)) return {};
  return context.workspace.withCheckout(base, async (checkout) => {
    const site: Site = { context, checkout, commands, prefix: 'base-', limit: () => GENEROUS_MS };
    const measurement: Measurement = { setup: await runSetup(site) };
    if (measurement.setup && !succeeded(measurement.setup)) return measurement;
    for (const name of CHECK_COMMANDS) measurement[name] = await runCommand(site, name);
    if (commands.test) measurement.test = await runSuite(site, { label: 'test' });
    return measurement;
  });
}

/** Anything red may be the machine's doing, so each run finds it out anew. */
function saveIfGreen(workspace: Workspace, key: string, measurement: Measurement): void {
  const quiet = Object.entries(measurement).map(([name, result]) => [name, result && { ...result, output: '' }]);
  if (isGreen(measurement)) writeCached(workspace, key, Object.fromEntries(quiet));
  else forgetCached(workspace, key);
}

async function keyOf(workspace: Workspace, commit: string, commands: Commands): Promise<string> {
  const used = [commands.setup, commands.test, ...CHECK_COMMANDS.map((name) => commands[name])];
  return cacheKey(workspace, [
    'measurement',
    await treeOf(workspace.repository, commit),
    used.map((text) => text ?? ''),
  ]);
}

function settled(measurement: Measurement, remembered: boolean): Shared {
  const done = { measurement, remembered };
  return { done, baseline: Promise.resolve(done) };
}

function tableOf(workspace: Workspace): Map<string, Shared> {
  const table = measurements.get(workspace) ?? new Map<string, Shared>();
  measurements.set(workspace, table);
  return table;
}

function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    signal.addEventListener('abort', onAbort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', onAbort));
  });
}
