import type { Settings } from '../model/settings.ts';
import type { Config } from './config.ts';
import { type AgentFlags, assignRoles } from './roles.ts';

export interface SettingsFlags extends AgentFlags {
  budget?: number;
  sandbox?: boolean;
}

export function resolveSettings(
  config: Config,
  flags: SettingsFlags,
  where: { root: string; folder: string },
): Settings {
  const { project, budget } = config;
  return {
    ...config,
    project: { ...project, folder: where.folder, sandbox: { ...project.sandbox, enabled: flags.sandbox !== false } },
    agents: assignRoles(config.agents, flags),
    budget: flags.budget === undefined ? budget : { ...budget, runUsd: flags.budget, loopUsd: flags.budget },
  };
}
