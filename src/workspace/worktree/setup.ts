import { join } from 'node:path';
import { listChanges } from '../capture.ts';
import { withCleanCheckout } from '../clean-checkout.ts';
import { inspect } from '../files.ts';
import { foldersUpFrom } from '../folders.ts';
import { describeInstall, type Install, restoreInstall } from '../installs.ts';
import type { InstallRequest } from '../open-checkout.ts';
import type { ProcessResult } from '../process.ts';
import { captureAgainst, stampOf } from './contents.ts';
import { readRecord, type Site, updateRecord } from './record.ts';

/** Skips an install that is still current, copies one that is stored, or runs it. Nothing here is ever stored. */
export async function installInWorktree(
  site: Site,
  commit: string,
  request: InstallRequest,
): Promise<ProcessResult | undefined> {
  const install = await describeInstall(site.context, site.path, commit, request.command);
  const last = readRecord(site)?.installed;
  const isPresent = (folder: string): boolean => inspect(join(site.path, folder)) !== undefined;
  if (last?.key === install.key && last.folders.every(isPresent)) return undefined;

  updateRecord(site, { installed: undefined });
  const isCopied = install.reusable && (await copyInstall(site, commit, install, request));
  const result = isCopied ? undefined : await notingLeftovers(site, commit, request.run);
  if (!result || result.exitCode === 0) {
    const folders = foldersUpFrom(site.context.settings.folder).flatMap((above) => [
      join(above, 'node_modules'),
      join(above, '.venv'),
    ]);
    updateRecord(site, { installed: { key: install.key, folders: folders.filter(isPresent) } });
  }
  return result;
}

/** With nothing stored yet, the install runs in a clean checkout, where the checks that follow can reuse it too. */
async function copyInstall(
  site: Site,
  commit: string,
  install: Install,
  { command, signal }: InstallRequest,
): Promise<boolean> {
  const { context, path } = site;
  if (await restoreInstall(context, install, path, signal)) return true;
  const withoutServices = { ...context, settings: { ...context.settings, services: undefined } };
  await withCleanCheckout(withoutServices, commit, async (checkout) => {
    const isSame = (await describeInstall(context, checkout.root, commit, command)).key === install.key;
    if (isSame) await checkout.setUp(command, signal);
  });
  return restoreInstall(context, install, path, signal);
}

async function notingLeftovers(
  site: Site,
  commit: string,
  setup: () => Promise<ProcessResult>,
): Promise<ProcessResult> {
  const changedPaths = async (): Promise<string[]> =>
    (await listChanges(site.context.repository, await captureAgainst(site, commit))).map(({ path }) => path);
  const work = new Set(await changedPaths());
  try {
    return await setup();
  } finally {
    const made = (await changedPaths()).filter((path) => !work.has(path)).map((path) => [path, stampOf(site, path)]);
    updateRecord(site, { leftovers: { ...readRecord(site)?.leftovers, ...Object.fromEntries(made) } });
  }
}
