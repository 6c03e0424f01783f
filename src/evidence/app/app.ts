import { lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../workspace/checkout.ts';
import { commandsAt } from '../../workspace/commands.ts';
import { digest } from '../../workspace/folders.ts';
import type { ProcessResult } from '../../workspace/process.ts';
import type { EvidenceContext } from '../check.ts';
import { succeeded } from '../measurement.ts';
import { GENEROUS_MS } from '../time-limit.ts';
import { AppFailure, appTemp, type Server, startServer } from './server.ts';

/** Running an app writes here, and keeps no data here. */
const CACHES = new Set(['.git', 'node_modules', '__pycache__', '.venv', 'venv', 'target', '.gradle']);

export interface AppContext extends EvidenceContext {
  /** The path of Chrome or Chromium, when there is one. */
  browser?: string;
}

/** A commit that is set up and built in a clean checkout, with its own port, data folder and services. */
export interface App {
  checkout: Checkout;
  /** Runs the server for as long as `work` takes. Data outlasts it. */
  serve<T>(work: (server: Server) => Promise<T>): Promise<T>;
  /** Empties the data folder. False when data may lie elsewhere, so that only a new checkout is fresh. */
  forget(): Promise<boolean>;
}

/** Throws an `AppFailure` when the app cannot be set up, built or started. */
export async function withApp<T>(context: AppContext, commit: string, work: (app: App) => Promise<T>): Promise<T> {
  const { workspace, signal } = context;
  const { setup, build, start = '' } = await commandsAt(workspace, commit);
  return workspace.withCheckout(commit, async (checkout) => {
    const { dataDir } = await checkout.lease();
    demand(setup, await checkout.setUp(setup, signal));
    if (build) demand(build, await checkout.run(build, { label: 'app-build', signal, timeoutMs: GENEROUS_MS }));
    const built = stampOf(checkout.root);
    return work({
      checkout,
      async serve(use) {
        const server = await startServer(context, checkout, start);
        return use(server).finally(server.stop);
      },
      async forget() {
        for (const folder of [dataDir, appTemp(checkout)]) renew(folder);
        return !workspace.settings.services && stampOf(checkout.root) === built;
      },
    });
  });
}

function demand(command: string | undefined, result: ProcessResult | undefined): void {
  if (result && !succeeded(result))
    throw new AppFailure(`\`${command}\` fails, so the app cannot start.`, result.output);
}

/** The app may have made a link of it, which is removed and not followed. */
function renew(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}

/** Changes when any file of the checkout does. */
function stampOf(folder: string): string {
  const stamps = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const path = join(folder, entry.name);
    if (CACHES.has(entry.name)) return '';
    return `${entry.name} ${entry.isDirectory() ? stampOf(path) : lstatSync(path).mtimeMs}`;
  });
  return digest(stamps.filter(Boolean).join('\n'));
}
