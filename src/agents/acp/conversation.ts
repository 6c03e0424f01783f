import {
  type AgentCapabilities,
  type ClientContext,
  type McpServer,
  type NewSessionResponse,
  PROTOCOL_VERSION,
} from '@agentclientprotocol/sdk';
import { Fault, messageOf } from '../../model/fault.ts';
import type { AgentCall, AgentReply } from '../agent.ts';
import type { Account } from '../failures.ts';
import { jsonAnswerIn } from '../streams.ts';
import { type Supervisor, wholePrompt } from '../supervise.ts';
import { askForResult, serveResultTool } from './result-tool.ts';
import type { TokenCounter } from './tokens.ts';
import type { Progress } from './updates.ts';

interface Connection {
  agent: ClientContext;
  call: AgentCall;
  supervisor: Supervisor;
  progress: Progress;
  tokens: TokenCounter;
  account: Account;
  model?: string;
}

interface Place {
  cwd: string;
  mcpServers: McpServer[];
}

type Session = NewSessionResponse & { text: string; costUsd: number };

/** Opens or continues a session, and gives it one prompt. */
export async function converse(connection: Connection): Promise<AgentReply> {
  const { agent, call, supervisor, progress } = connection;
  const { agentCapabilities: can = {} } = await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION });
  const tool = can.mcpCapabilities?.http ? await serveResultTool(call, supervisor) : undefined;
  const servers = (call.mcpServers ?? []).map(({ name, command: [command = '', ...args] }) => ({
    name,
    command,
    args,
    env: [],
  }));
  const place = { cwd: call.checkout.cwd, mcpServers: [...servers, ...(tool ? [tool.server] : [])] };

  const session = (await continueSession(connection, can, place)) ?? (await openSession(connection, place));
  await chooseModel(connection, session);
  progress.begin(session.sessionId, session.costUsd);
  const text = `${session.text}\n\n${askForResult(call)}`;
  const { sessionId } = session;
  supervisor.signal.throwIfAborted();
  supervisor.signal.addEventListener('abort', () => agent.notify('session/cancel', { sessionId }).catch(() => {}));
  const request = agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
  // A result that has been handed in stands, whatever becomes of the agent's last word.
  const response = await request.catch((error: unknown) => (tool?.output() ? undefined : Promise.reject(error)));
  supervisor.record(JSON.stringify(response ?? {}));
  connection.tokens.fallBackOn(response && 'usage' in response && response.usage);

  const output = tool?.output() ?? jsonAnswerIn(progress.lastMessage());
  if (output !== undefined || response?.stopReason === 'end_turn') return { ending: 'finished', output };
  const ending = response?.stopReason === 'max_turn_requests' ? 'out_of_steps' : 'broken';
  return { ending, problem: `it stopped early (${response?.stopReason})` };
}

async function openSession({ agent, call }: Connection, place: Place): Promise<Session> {
  return { ...(await agent.request('session/new', place)), text: wholePrompt(call.prompt), costUsd: 0 };
}

async function continueSession(
  { agent, call }: Connection,
  can: AgentCapabilities,
  place: Place,
): Promise<Session | undefined> {
  const [, cost, sessionId] = /^([\d.e-]+) (.+)$/.exec(call.followUp?.conversation ?? '') ?? [];
  const method = can.sessionCapabilities?.resume ? 'session/resume' : can.loadSession && 'session/load';
  if (!call.followUp || !sessionId || !method) return undefined;
  const { text } = call.followUp;
  return agent.request(method, { ...place, sessionId }).then(
    (response) => ({ ...response, sessionId, text, costUsd: Number(cost) }),
    () => undefined,
  );
}

async function chooseModel(
  { agent, model, account }: Connection,
  { sessionId, configOptions }: Session,
): Promise<void> {
  if (!model) return;
  const option = configOptions?.find(({ category }) => category === 'model');
  const request = option
    ? agent.request('session/set_config_option', { sessionId, configId: option.id, value: model })
    : agent.request('session/set_model', { sessionId, modelId: model });
  await request.catch((error: unknown) => {
    throw new Fault(
      'unavailable',
      `${account.agent} did not accept the model "${model}" (${messageOf(error)}). Use a name that it lists, or choose the model in its own settings.`,
    );
  });
}
