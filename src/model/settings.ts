export const ROLES = ['player', 'coach', 'planner', 'diagnoser'] as const;
export type Role = (typeof ROLES)[number];

export type AgentSpec =
  | { provider: 'claude' | 'codex'; model?: string; baseUrl?: string }
  | { provider: 'acp' | 'command'; command: string[]; model?: string };

/** Shell commands. One that is left out is detected; an empty one is turned off. */
export interface Commands {
  setup?: string;
  build?: string;
  test?: string;
  lint?: string;
  typecheck?: string;
  start?: string;
}

export interface Budget {
  itemUsd: number;
  loopUsd: number;
  runUsd: number;
  /** What a dollar of budget allows an agent that reports neither cost nor tokens. */
  callsPerUsd: number;
  /** What a dollar of budget allows an agent that reports only tokens. */
  tokensPerUsd: number;
}

/** What decides how a commit is built and checked. No agent can change it. */
export interface ProjectSettings {
  /** Where agents and commands run, relative to the repository's root; empty for the root. */
  folder: string;
  commands: Commands;
  services?: { up: string; down?: string };
  /** Left out, it is on when a copied file names a database and there are no services. */
  exclusiveTests?: boolean;
  copy: string[];
  protect: string[];
  /** As configured: absolute, or relative to the repository's root. */
  hiddenTests?: string;
  coverage: { lines: number; branches: number };
  sandbox: { enabled: boolean; writable: string[]; docker: boolean };
  /** Several items are checked at once, so the project's commands get a port and a data folder in every checkout. */
  sideBySide?: boolean;
  /** A command that has been detected stays as it is for all later items of the run. */
  fixCommands?: boolean;
}

export type Agents = Record<Role, AgentSpec> & { escalate?: AgentSpec };

/** `autobuild.yaml` and the flags, with every default filled in. */
export interface Settings {
  project: ProjectSettings;
  agents: Agents;
  budget: Budget;
  notify?: string;
  /** The path of Chrome or Chromium. */
  browser?: string;
}

export function describeAgent(spec: AgentSpec): string {
  if ('command' in spec) return `${spec.provider} (${spec.command.join(' ')})`;
  return spec.model ? `${spec.provider}:${spec.model}` : spec.provider;
}
