import type * as z from 'zod';
import type { AgentReply } from '../agents/agent.ts';
import type { AgentStepInput, Answer } from '../model/steps.ts';
import { bullets } from '../model/text.ts';
import { type CallRequest, callAgent } from './call-agent.ts';
import type { StepContext } from './context.ts';

const MAX_PROBLEMS = 10;

export interface Consultation<Value> extends Pick<CallRequest, 'stable' | 'specific' | 'agenda' | 'mcpServers'> {
  schema: z.ZodType<Value>;
}

/** Asks a role that only reads, in a throwaway checkout of the commit, and checks the shape of its answer. */
export function consult<Value>(
  context: StepContext,
  input: AgentStepInput & { commit: string },
  request: Consultation<Value>,
): Promise<Answer<Value>> {
  return context.workspace.withCheckout(
    input.commit,
    (checkout) => consultIn(context, input, { ...request, checkout, access: 'read' }),
    { bare: true },
  );
}

/** The same, in a checkout that the caller has prepared. */
export async function consultIn<Value>(
  context: StepContext,
  input: AgentStepInput,
  request: Consultation<Value> & Pick<CallRequest, 'checkout' | 'access'>,
): Promise<Answer<Value>> {
  const { retry } = input;
  const complaint = retry && {
    heading: 'Your last answer could not be used. Give a whole new one',
    text: bullets(retry.problems),
  };
  const followUp = { conversation: retry?.conversation, sections: [complaint] };
  const reply = await context.once('reply', () =>
    callAgent(context, input, { ...request, specific: [...request.specific, complaint], followUp }),
  );
  return { ...understand(reply, request.schema), conversation: reply.conversation };
}

/** Models and programs often write null for a field that they leave out. */
export function withoutNulls(output: unknown): unknown {
  return JSON.parse(JSON.stringify(output ?? null), (_name, value) => value ?? undefined);
}

function understand<Value>({ output, problem }: AgentReply, schema: z.ZodType<Value>): Answer<Value> {
  if (output === undefined) return { problems: [`It gave no structured output${problem ? `: ${problem}` : '.'}`] };
  const parsed = schema.safeParse(withoutNulls(output));
  if (parsed.success) return { value: parsed.data };
  const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'The output'}: ${message}.`);
  return { problems: problems.slice(0, MAX_PROBLEMS) };
}
