import type { Question } from '../model/evidence.ts';
import type { Criterion } from '../model/item.ts';
import type { Role } from '../model/settings.ts';
import type { Allowance, Usage } from '../model/usage.ts';
import type { Dimension } from '../model/verdict.ts';
import type { Checkout } from '../workspace/checkout.ts';

export interface Prompt {
  /** The same from call to call in a project, so that a provider can cache it. It comes first. */
  stable: string;
  specific: string;
}

export interface McpServer {
  name: string;
  command: string[];
}

export interface AgentCall {
  role: Role;
  purpose: string;
  item: string;
  turn: number;
  /** Stands alone. */
  prompt: Prompt;
  /** An earlier reply's conversation, and all that needs saying if it can be continued. If not, `prompt` is used. */
  followUp?: { conversation: string; text: string };
  /** JSON Schema (draft 7) of the output wanted. */
  schema: Record<string, unknown>;
  criteria: Criterion[];
  questions: Question[];
  dimensions: Dimension[];
  /** `read` only looks at files; `run` also runs commands, in a checkout that is thrown away; `write` is a player's. */
  access: 'read' | 'run' | 'write';
  checkout: Checkout;
  mcpServers?: McpServer[];
  /** Private to this item and role, and kept between its calls. */
  stateFolder: string;
  timeoutSeconds: number;
  maxSteps: number;
  /** What is left of the budget. */
  allowance: Allowance;
  signal: AbortSignal;
  onActivity(text: string): void;
  onUsage(usage: Usage): void;
  onTranscript(line: string): void;
}

export interface AgentReply {
  /** `broken` is a crash, a dropped stream, or an error that the agent reported. */
  ending: 'finished' | 'timeout' | 'out_of_steps' | 'broken';
  /** Not yet validated, and absent when the agent gave none. */
  output?: unknown;
  /** Why it did not finish. */
  problem?: string;
  conversation?: string;
}

/**
 * A call throws a `Fault` for what is not the agent's doing (`rate_limit`, `unavailable`, `budget`) and the signal's
 * reason when it is cancelled. No process outlives it.
 */
export interface Agent {
  /** Says which account pays, without spending anything. Throws an `unavailable` fault that names the remedy. */
  probe(): Promise<string>;
  call(call: AgentCall): Promise<AgentReply>;
}
