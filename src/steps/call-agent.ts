import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { AgentCall, AgentReply } from '../agents/agent.ts';
import { render, type Sections } from '../agents/prompt.ts';
import { Fault } from '../model/fault.ts';
import { DEFAULT_LIMITS } from '../model/item.ts';
import { type AgentSpec, describeAgent } from '../model/settings.ts';
import type { Agenda, AgentStepInput } from '../model/steps.ts';
import { bullets } from '../model/text.ts';
import { requireRoom } from '../workspace/disk.ts';
import { type Host, reportActivity, type StepContext } from './context.ts';
import { projectInstructions } from './instructions.ts';

const MAX_AGENT_STEPS = 50;

export interface CallRequest extends Pick<AgentCall, 'checkout' | 'access' | 'mcpServers'> {
  /** The role's instructions. The project's own follow them. */
  stable: Sections;
  specific: Sections;
  followUp?: { conversation: string | undefined; sections: Sections };
  schema: z.ZodType;
  agenda?: Agenda;
  agent?: AgentSpec;
}

/** The one place where an agent is called: its prompt and transcript are saved, and its spending is booked. */
export async function callAgent(
  context: StepContext,
  input: AgentStepInput,
  request: CallRequest,
): Promise<AgentReply> {
  const { key, emit, workspace } = context;
  const { role, item } = input;
  const spec = request.agent ?? context.settings.agents[role];
  const [agent, words] = await Promise.all([context.agent(spec), compose(context, input, request)]);
  const saved = saveCall(context, `${words.prompt.stable}\n\n${words.prompt.specific}\n`);
  context.signal.throwIfAborted();
  emit({ type: 'agent.started', key, role, agent: describeAgent(spec), item: item?.id, budgetOf: item?.budgetOf });
  try {
    const reply = await agent.call({
      ...words,
      ...(request.agenda ?? { criteria: item?.criteria ?? [], questions: [], dimensions: [] }),
      role,
      purpose: input.purpose,
      item: item?.id ?? context.runId,
      turn: input.turn ?? 0,
      schema: z.toJSONSchema(request.schema, { target: 'draft-7', io: 'input' }),
      access: request.access,
      checkout: request.checkout,
      mcpServers: request.mcpServers,
      stateFolder: stateFolder(context, `${item?.id ?? 'run'}-${role}`),
      timeoutSeconds: (item?.limits ?? DEFAULT_LIMITS).timeoutSeconds,
      maxSteps: item?.limits.maxSteps ?? MAX_AGENT_STEPS,
      allowance: input.allowance ?? { costUsd: Number.POSITIVE_INFINITY, tokens: Number.POSITIVE_INFINITY },
      signal: context.signal,
      onActivity: (text) => reportActivity(context, text),
      onUsage: (usage) => emit({ type: 'agent.usage', key, ...usage }),
      onTranscript: saved.append,
    });
    if (reply.ending === 'broken') requireRoom([request.checkout.root, request.checkout.temp, workspace.cacheFolder]);
    emit({ type: 'agent.ended', key });
    return JSON.parse(JSON.stringify(reply), (_name, value) =>
      typeof value === 'string' ? workspace.redact(value) : value,
    );
  } catch (error) {
    if (!context.signal.aborted) emit({ type: 'agent.ended', key, refused: true });
    throw error instanceof Fault
      ? new Fault(error.kind, workspace.redact(error.message), error.retryAfterSeconds)
      : error;
  }
}

/** Agent programs keep whole conversations here, unredacted, so it lies outside the run's folder and goes when the run ends. */
export function agentStateRoot({ workspace, runId }: Pick<Host, 'workspace' | 'runId'>): string {
  return join(workspace.cacheFolder, 'agents', runId);
}

function stateFolder(context: StepContext, name: string): string {
  const folder = join(agentStateRoot(context), name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

async function compose(
  context: StepContext,
  { steering = [] }: AgentStepInput,
  request: CallRequest,
): Promise<Pick<AgentCall, 'prompt' | 'followUp'>> {
  const words = async (sections: Sections): Promise<string> =>
    context.workspace.redact(await render(sections, context.blobs));
  const notes = { heading: 'Notes from the person who started this run', text: bullets(steering) };
  const stable = await words([...request.stable, await projectInstructions(context)]);
  const prompt = { stable, specific: await words([...request.specific, notes]) };
  const { conversation, sections = [] } = request.followUp ?? {};
  return { prompt, followUp: conversation ? { conversation, text: await words([...sections, notes]) } : undefined };
}

function saveCall({ folder, key, workspace }: StepContext, prompt: string): { append(line: string): void } {
  const name = join(folder, 'calls', key.replace(/[^\w.-]+/g, '_'));
  mkdirSync(join(folder, 'calls'), { recursive: true });
  writeFileSync(`${name}.prompt.md`, prompt);
  return {
    append(line) {
      try {
        appendFileSync(`${name}.transcript.log`, `${workspace.redact(line)}\n`);
      } catch {
        // A full disk is reported when the step ends. The reply is worth more than its transcript.
      }
    },
  };
}
