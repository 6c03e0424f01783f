import type { AgentSpec } from '../model/settings.ts';
import type { Agent } from './agent.ts';

/** Loads only the adapter that `spec` needs. `root` is the user's checkout. */
export async function createAgent(spec: AgentSpec, root: string): Promise<Agent> {
  switch (spec.provider) {
    case 'claude':
      return (await import('./claude/claude.ts')).claudeAgent(spec);
    case 'codex':
      return (await import('./codex/codex.ts')).codexAgent(spec);
    case 'acp':
      return (await import('./acp/acp.ts')).acpAgent(spec, root);
    case 'command':
      return (await import('./command.ts')).commandAgent(spec, root);
  }
}
