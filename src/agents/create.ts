import type { AgentSpec } from '../model/settings.ts';
import type { Agent } from './agent.ts';

/** Loads only the adapter that `spec` needs. `root` is the user's checkout. */
export async function createAgent(spec: AgentSpec, root: string): Promise<Agent> {
  if (spec.provider !== 'command') throw new Error(`No adapter for ${spec.provider}`);
  return (await import('./command.ts')).commandAgent(spec, root);
}
