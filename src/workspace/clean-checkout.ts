import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Fault } from '../model/fault.ts';
import type { Checkout } from './checkout.ts';
import { isObjectId, resolveCommit } from './commits.ts';
import type { WorkspaceContext } from './context.ts';
import { copyFiles } from './copied-files.ts';
import { clearInside, inspect, removeFolder } from './files.ts';
import { layHiddenTests, trackedHiddenTests } from './hidden-tests.ts';
import { describeInstall, installOnce } from './installs.ts';
import { type Place, withOpenCheckout } from './open-checkout.ts';
import { createPrivateGit } from './private-git.ts';
import { makeTemp, scratchPath } from './scratch.ts';
import { offerSpare, takeSpare } from './spares.ts';
import { populateSubmodules } from './submodules.ts';

export interface CheckoutOptions {
  hiddenTests?: boolean;
  /** For an agent that reads: no `copy` files, and none of the package caches that checks use. */
  bare?: boolean;
}

/** Lends a checkout of a commit that lies outside the repository, and removes it afterwards. */
export async function withCleanCheckout<T>(
  context: WorkspaceContext,
  ref: string,
  work: (checkout: Checkout) => Promise<T>,
  options: CheckoutOptions = {},
): Promise<T> {
  const { repository } = context;
  const commit = isObjectId(ref) ? ref : await resolveCommit(repository, ref);
  if (!commit) throw new Fault('invalid', `${ref} is not a commit in this repository.`);
  const scratch = scratchPath();
  const root = join(scratch, 'checkout', basename(repository.root));
  const index = join(scratch, 'index');
  try {
    await takeSpare(repository, commit, scratch);
    mkdirSync(root, { recursive: true });
    await repository.git(['read-tree', '--reset', '-u', commit], {
      workTree: root,
      index,
      config: ['checkout.workers=0'],
    });
    createPrivateGit(repository, { folder: join(root, '.git'), commit, index });
    await populateSubmodules(context, commit, root, scratch);
    await addOutsideFiles(context, commit, root, options);

    const place: Place = {
      root,
      temp: makeTemp(scratch),
      caches: options.bare ? 'agents' : 'checks',
      git: { readable: [join(repository.gitDir, 'objects')], writable: [], replaced: [] },
      async install(request, untouched) {
        const install = await describeInstall(context, root, commit, request.command);
        const isTrusted = untouched && !options.bare;
        return install.reusable && isTrusted ? installOnce(context, install, { root, index }, request) : request.run();
      },
    };
    const result = await withOpenCheckout(context, place, work);
    await offerSpare(repository, commit, scratch, root);
    return result;
  } finally {
    await removeFolder(scratch);
  }
}

async function addOutsideFiles(
  context: WorkspaceContext,
  commit: string,
  root: string,
  options: CheckoutOptions,
): Promise<void> {
  const absent = context.copied.filter((path) => !inspect(join(root, path)));
  if (!options.bare) copyFiles(context.repository.root, absent, root);
  // Hidden tests that the commit holds are already where they belong.
  const tracked = await trackedHiddenTests(context, commit);
  if (tracked && !options.hiddenTests) clearInside(root, tracked);
  if (!tracked && options.hiddenTests) layHiddenTests(context, root);
}
