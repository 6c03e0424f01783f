import { join } from 'node:path';
import { Fault } from '../../model/fault.ts';
import type { RunKind } from '../../model/run.ts';
import type { Settings } from '../../model/settings.ts';
import type { RunState } from '../../model/state.ts';
import { loadConfig } from '../../project/config.ts';
import { resolveSettings, type SettingsFlags } from '../../project/settings.ts';
import { agentPool, type Host } from '../../steps/context.ts';
import { resolveCommit } from '../../workspace/commits.ts';
import { packageFolder } from '../../workspace/package-folder.ts';
import type { Repository } from '../../workspace/repository.ts';
import { openWorkspace } from '../../workspace/workspace.ts';

/** The settings of one kind of run, in which `runUsd` and `itemUsd` are the ceilings that apply. */
export function settingsFor(
  { root, folder }: Repository,
  kind: RunKind,
  flags: SettingsFlags,
  resumed?: RunState,
): Settings {
  // A build makes its project where it is started, and a loop's signal is typed there.
  const start = kind === 'build' || kind === 'loop' ? folder : packageFolder({ root, folder });
  const settings = resolveSettings(loadConfig(root), flags, {
    root,
    folder: resumed?.settings.project.folder ?? start,
  });
  const { budget, project } = settings;
  // A build begins with nothing, and its project takes shape sprint by sprint, so its commands are not fixed.
  if (kind === 'build') return { ...settings, project: { ...project, sideBySide: true } };
  if (kind === 'feature') return { ...settings, project: { ...project, sideBySide: true, fixCommands: true } };
  const taskUsd = flags.budget ?? Math.min(budget.itemUsd, budget.runUsd);
  if (kind === 'task') return { ...settings, budget: { ...budget, runUsd: taskUsd, itemUsd: taskUsd } };
  return kind === 'loop' ? { ...settings, budget: { ...budget, runUsd: budget.loopUsd } } : settings;
}

export function createHost(
  repository: Repository,
  parts: Omit<Host, 'workspace' | 'agent'>,
  onNotice?: (text: string) => void,
): Host {
  const options = { runId: parts.runId, runBase: parts.runBase, logFolder: join(parts.folder, 'logs'), onNotice };
  return {
    ...parts,
    workspace: openWorkspace(repository, parts.settings.project, options),
    agent: agentPool(repository.root),
  };
}

export async function resolveBase(repository: Repository, ref: string | undefined): Promise<string> {
  const commit = await resolveCommit(repository, ref ?? 'HEAD');
  if (commit) return commit;
  throw new Fault(
    'invalid',
    ref
      ? `The base ${ref} is no branch or commit here.`
      : 'This repository has no commit yet. Make one, and run this again.',
  );
}
