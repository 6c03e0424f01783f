import type { ProjectSettings } from '../model/settings.ts';
import type { Checkout } from './checkout.ts';
import { type CheckoutOptions, withCleanCheckout } from './clean-checkout.ts';
import { createContext, type WorkspaceOptions } from './context.ts';
import { keepCommits } from './kept.ts';
import type { Repository } from './repository.ts';
import { sweepScratch } from './scratch.ts';
import { settleAbandonedServices } from './services.ts';
import { openWorktree, type Worktree } from './worktree.ts';

/** A repository as one run uses it. */
export interface Workspace {
  repository: Repository;
  settings: ProjectSettings;
  /** The commit that the run began on. */
  runBase?: string;
  /** Ours for this repository, under the user's cache folder. A sandbox reaches only the package caches in it. */
  cacheFolder: string;
  /** Takes out API keys in our environment, and secrets from `copy` files and services. */
  redact(text: string): string;
  /** Makes a commit reachable for good, under `refs/autobuild/<run>/`. */
  keep(commit: string): Promise<void>;
  /** Lends a clean checkout outside the repository, with submodules and `copy` files, not yet set up. */
  withCheckout<T>(commit: string, work: (checkout: Checkout) => Promise<T>, options?: CheckoutOptions): Promise<T>;
  /** `.guardkit/worktrees/<name>`, by default on `autobuild/<name>`. Nothing happens until a method is called. */
  worktree(name: string, branch?: string): Worktree;
}

export function openWorkspace(repository: Repository, settings: ProjectSettings, options: WorkspaceOptions): Workspace {
  const context = createContext(repository, settings, options);
  // What killed processes left is cleared away in the background; what resists is tried again next time.
  void Promise.allSettled([sweepScratch(), settleAbandonedServices(context)]);
  return {
    repository,
    settings,
    runBase: options.runBase,
    cacheFolder: context.cacheFolder,
    redact: (text) => context.secrets.redact(text),
    keep: (commit) => keepCommits(repository, options.runId, [commit]),
    withCheckout: (commit, work, checkoutOptions) => withCleanCheckout(context, commit, work, checkoutOptions),
    worktree: (name, branch = `autobuild/${name}`) => openWorktree(context, name, branch),
  };
}
