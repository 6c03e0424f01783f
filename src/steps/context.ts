import { tmpdir } from 'node:os';
import type { Agent } from '../agents/agent.ts';
import { createAgent } from '../agents/create.ts';
import type { EvidenceContext } from '../evidence/gather.ts';
import type { Blobs } from '../model/blobs.ts';
import type { StepEvent } from '../model/events.ts';
import type { AgentSpec, Settings } from '../model/settings.ts';
import { oneLine } from '../model/text.ts';
import { withRoom } from '../workspace/disk.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Someone at a terminal. */
export interface Person {
  answer(question: string, assumed: string): Promise<string>;
  confirm(details: string, question: string): Promise<boolean>;
}

/** What a machine lends to every step of one run. */
export interface Host {
  runId: string;
  /** The commit that the run began on. No player of this run wrote it, so agents' instructions are read from it. */
  runBase: string;
  /** Where prompts and transcripts are saved. */
  folder: string;
  settings: Settings;
  workspace: Workspace;
  blobs: Blobs;
  agent(spec: AgentSpec): Promise<Agent>;
  /** Absent without a terminal, and with `--yes`. */
  person?: Person;
}

export interface StepContext extends Host {
  key: string;
  signal: AbortSignal;
  emit(event: StepEvent): void;
  /** Records part of a step as soon as it is done, so that a repeat of the step does not pay for it again. */
  once<Result>(name: string, work: () => Promise<Result>): Promise<Result>;
}

export type Implementations<Steps> = {
  [Name in keyof Steps]: Steps[Name] extends (input: infer Input) => infer Result
    ? (input: Input, context: StepContext) => Result
    : never;
};

/** No step begins on a full disk, and none has a result once a disk that it uses has filled. */
export function withRoomFor<Result>({ workspace }: Host, step: () => Promise<Result>): Promise<Result> {
  return withRoom([workspace.repository.root, workspace.cacheFolder, tmpdir()], step);
}

export function agentPool(root: string): Host['agent'] {
  const agents = new Map<string, Promise<Agent>>();
  return (spec) => {
    const name = JSON.stringify(spec);
    const agent = agents.get(name) ?? createAgent(spec, root);
    agents.set(name, agent);
    return agent;
  };
}

export function reportActivity({ emit, key, workspace }: StepContext, text: string): void {
  emit({ type: 'activity', key, text: oneLine(workspace.redact(text)) });
}

export function evidenceContext(context: StepContext): EvidenceContext {
  const { workspace, blobs, signal } = context;
  return { workspace, blobs, signal, onActivity: (text) => reportActivity(context, text) };
}
