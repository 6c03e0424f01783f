import { AsyncLocalStorage } from 'node:async_hooks';
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout, CommandOptions, Grants, Lease } from './checkout.ts';
import type { WorkspaceContext } from './context.ts';
import { requireRoom } from './disk.ts';
import { projectEnvironment, searchPath } from './environment.ts';
import { makeFolderInside } from './files.ts';
import { withLock } from './lock.ts';
import { type CacheScope, packageCacheFolder, usePackageCaches } from './package-caches.ts';
import { type ProcessResult, type RunningProcess, runProcess, startProcess } from './process.ts';
import { basePolicy } from './sandbox/policy.ts';
import type { Policy } from './sandbox/rules.ts';
import { dockerHint, sandboxed } from './sandbox.ts';
import { type RunningServices, startServices } from './services.ts';

/** How one kind of checkout differs from another. */
export interface Place {
  root: string;
  temp: string;
  caches: CacheScope;
  /** What git needs in the sandbox. */
  git: Pick<Policy, 'readable' | 'writable' | 'replaced'>;
  /** `untouched` says that nothing has run in the checkout yet. */
  install(request: InstallRequest, untouched: boolean): Promise<ProcessResult | undefined>;
}

export interface InstallRequest {
  command: string;
  signal: AbortSignal | undefined;
  run(): Promise<ProcessResult>;
}

const SETUP_TIMEOUT_MS = 30 * 60_000;
const holdsTestLock = new AsyncLocalStorage<true>();

/** Lends a checkout to `work`. Afterwards, whatever was started in it has ended and its services are down. */
export async function withOpenCheckout<T>(
  context: WorkspaceContext,
  place: Place,
  work: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const { repository, settings } = context;
  const { root, temp } = place;
  const cwd = makeFolderInside(root, settings.folder);
  const env = {
    ...projectEnvironment(),
    PATH: searchPath(repository.root, root, settings.folder),
    PWD: cwd,
    TMPDIR: temp,
  };
  const caches = settings.sandbox.enabled ? packageCacheFolder(context.cacheFolder, place.caches) : undefined;
  if (caches) usePackageCaches(env, caches, temp);

  const closing = new AbortController();
  const unfinished: Promise<unknown>[] = [];
  const untilClosed = (signal?: AbortSignal): AbortSignal =>
    AbortSignal.any([closing.signal, ...(signal ? [signal] : [])]);
  let untouched = true;
  let lease: Promise<Lease> | undefined;
  let services: Promise<RunningServices> | undefined;

  function confine(argv: string[], grants: Grants = {}): string[] {
    untouched = false;
    return caches ? sandboxed(policyFor(basePolicy(context, argv), place, caches, grants), argv) : argv;
  }

  function run(command: string, options: CommandOptions): Promise<ProcessResult> {
    const argv = confine(['/bin/sh', '-c', command], options);
    // CI tells test runners not to watch, and not to write new snapshots.
    const own = { cwd, env: { CI: 'true', ...env, ...options.env }, signal: untilClosed(options.signal) };
    const result = runProcess(argv, { ...options, ...own, filter: () => context.secrets.filter() });
    unfinished.push(result.then(noop, noop));
    return result.then((ended) => {
      if (ended.exitCode !== 0) requireRoom([root, temp]);
      return concluded(context, command, options.label, ended);
    });
  }

  function start(argv: string[], options: Parameters<Checkout['start']>[1]): RunningProcess {
    const own = { cwd, env: { ...env, ...options.env }, signal: untilClosed(options.signal) };
    const running = startProcess(confine(argv, options), own);
    unfinished.push(running.exited);
    return running;
  }

  function leased(): Promise<Lease> {
    lease ??= takeLease(temp).then((taken) => {
      Object.assign(env, leaseEnvironment(taken));
      return taken;
    });
    return lease;
  }

  async function setUp(command: string | undefined, signal?: AbortSignal): Promise<ProcessResult | undefined> {
    // Suites that take turns cannot collide, and may expect the project's usual port.
    if (settings.sideBySide && !context.exclusiveTests) await leased();
    const configured = settings.services;
    if (configured) {
      services ??= leased().then((taken) =>
        startServices(context, configured, leaseEnvironment(taken), untilClosed(signal)),
      );
      Object.assign(env, (await services).env);
    }
    if (!command) return undefined;
    const install = (): Promise<ProcessResult> => run(command, { label: 'setup', signal, timeoutMs: SETUP_TIMEOUT_MS });
    return place.install({ command, signal, run: install }, untouched);
  }

  function exclusively<R>(tests: () => Promise<R>, signal?: AbortSignal): Promise<R> {
    if (!context.exclusiveTests || holdsTestLock.getStore()) return tests();
    return withLock(join(context.cacheFolder, 'locks', 'tests'), () => holdsTestLock.run(true, tests), signal);
  }

  try {
    return await work({ root, cwd, temp, env, run, start, setUp, lease: leased, exclusively });
  } finally {
    closing.abort(new Error('The checkout was closed while a command was running in it.'));
    await Promise.all(unfinished);
    await services?.then((running) => running.stop(), noop);
  }
}

function policyFor(base: Policy, place: Place, caches: string, grants: Grants): Policy {
  const own = [place.root, caches, ...place.git.writable];
  return {
    ...base,
    readable: [...own, ...place.git.readable, ...(grants.readable ?? [])],
    writable: [place.temp, ...(grants.readOnly ? [] : own), ...base.writable, ...(grants.writable ?? [])],
    replaced: place.git.replaced,
  };
}

/** Adds what we know about a failure to the output, and saves it. */
function concluded(context: WorkspaceContext, command: string, label: string, result: ProcessResult): ProcessResult {
  const { enabled, docker } = context.settings.sandbox;
  const output = result.output + (enabled && !docker && result.exitCode !== 0 ? dockerHint(result.output) : '');
  if (context.logFolder) {
    const ending = result.timedOut ? 'timed out' : `exit ${result.exitCode ?? 'by signal'}`;
    const entry = `$ ${context.secrets.redact(command)}\n${output}\n[${ending} after ${result.seconds.toFixed(1)} s]\n\n`;
    mkdirSync(context.logFolder, { recursive: true });
    appendFileSync(join(context.logFolder, `${label.replace(/[^\w.-]+/g, '-').slice(0, 120)}.log`), entry);
  }
  return { ...result, output };
}

async function takeLease(temp: string): Promise<Lease> {
  const { default: getPort } = await import('get-port');
  // Fit for the name of a database or a container.
  const id = `ab${randomBytes(5).toString('hex')}`;
  return { id, port: await getPort(), dataDir: makeFolderInside(temp, `data-${id}`) };
}

function leaseEnvironment({ id, port, dataDir }: Lease): NodeJS.ProcessEnv {
  return { LEASE_ID: id, PORT: String(port), DATA_DIR: dataDir };
}

function noop(): void {}
