import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { oneLine } from '../model/text.ts';
import type { Grants } from '../workspace/checkout.ts';
import type { AgentCall } from './agent.ts';
import { bypassingProxy } from './loopback.ts';
import { locateProgram } from './program.ts';

/** What an enclosing agent leaves in its shell, and every provider's settings: an adapter adds back its own. */
const FOREIGN = /^(?:CLAUDE|ANTHROPIC_|CODEX_|OPENAI_)/;

/** What to lay over a checkout's environment for any agent program. */
export function agentEnvironment(call: AgentCall): NodeJS.ProcessEnv {
  return { ...withoutForeign(call.checkout.env), ...bypassingProxy() };
}

export function withoutForeign(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.keys(variablesMatching(env, FOREIGN)).map((name) => [name, undefined]));
}

export function variablesMatching(env: NodeJS.ProcessEnv, pattern: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => pattern.test(name)));
}

export function privateFolder(call: AgentCall, ...segments: string[]): string {
  const folder = join(call.stateFolder, ...segments);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export function grantsFor(call: AgentCall, readable: string[], writable: string[]): Grants {
  const servers = (call.mcpServers ?? []).flatMap(({ command }) => locateProgram(command, call.checkout.temp).readable);
  return { readable: [...readable, ...servers], writable, readOnly: call.access === 'read' };
}

/** A short line for the live view, such as "Edit src/a.ts". */
export function showActivity(call: AgentCall, verb: string, subject: unknown = ''): void {
  const text = String(subject).replaceAll(`${call.checkout.root}/`, '');
  call.onActivity(oneLine(`${verb} ${text}`, 100));
}
