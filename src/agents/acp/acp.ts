import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream, RequestError } from '@agentclientprotocol/sdk';
import { Fault, messageOf } from '../../model/fault.ts';
import type { Agent, AgentCall, AgentReply } from '../agent.ts';
import { type Account, failureIn, faultFor } from '../failures.ts';
import { agentEnvironment, grantsFor } from '../launch.ts';
import { locateProgram } from '../program.ts';
import { setAgentFilesAside } from '../set-aside.ts';
import { describeExit, recordStream } from '../streams.ts';
import { type Supervisor, superviseProgram } from '../supervise.ts';
import { converse } from './conversation.ts';
import { accountOf, relayKeys } from './keys.ts';
import { surroundingsOf } from './surroundings.ts';
import { countTokens } from './tokens.ts';
import { decidePermission, trackProgress } from './updates.ts';

const AUTHENTICATION_REQUIRED = -32000;
const CANCEL_GRACE_MS = 1500;

type Spec = { command: string[]; model?: string };

/** Any agent that speaks the Agent Client Protocol on its standard streams. */
export function acpAgent(spec: Spec, root: string): Agent {
  return {
    async probe() {
      locateProgram(spec.command, root);
      return accountOf(spec.command).description;
    },
    call: (call) =>
      superviseProgram(accountOf(spec.command).agent, call, (supervisor) => run(call, spec, root, supervisor)),
  };
}

async function run(call: AgentCall, spec: Spec, root: string, supervisor: Supervisor): Promise<AgentReply> {
  const program = locateProgram(spec.command, root);
  const account = accountOf(spec.command);
  if (call.access !== 'write') await setAgentFilesAside(call.checkout.root, supervisor);
  const tokens = countTokens(supervisor);
  const surroundings = surroundingsOf(spec.command, call, supervisor);
  const { env, relays } = await relayKeys(surroundings.keys, { account, tokens, supervisor });

  supervisor.signal.throwIfAborted();
  const child = call.checkout.start(program.argv, {
    ...grantsFor(call, [...program.readable, ...surroundings.readable], surroundings.writable),
    env: { ...agentEnvironment(call), ...env, ...surroundings.env },
    signal: afterGrace(supervisor.signal),
  });
  supervisor.afterwards(child.stop);
  const errors = recordStream(child.stderr, supervisor.record);
  const stream = ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>);

  const progress = trackProgress(call, supervisor);
  const result = await client({ name: 'autobuild' })
    .onRequest('session/request_permission', ({ params }) => decidePermission(params, call))
    .onNotification('session/update', ({ params }) => progress.take(params.update))
    .connectWith(stream, (agent) => converse({ agent, call, supervisor, progress, tokens, account, model: spec.model }))
    .catch((error: unknown) => ({ error }));
  if (!('error' in result) && result.output !== undefined) return result;

  // Some agents end their turn as if nothing were wrong when the model server turns them away.
  const fault = relays.map((relay) => relay.fault()).find(Boolean);
  if (fault) throw fault;
  if (!('error' in result)) return result;
  if (result.error instanceof Fault) throw result.error;
  if (result.error instanceof RequestError) return refusal(result.error, account);
  await child.stop();
  return {
    ending: 'broken',
    problem: describeExit((await child.exited).exitCode, errors() || messageOf(result.error)),
  };
}

function refusal({ code, message, data }: RequestError, account: Account): AgentReply {
  const failure = code === AUTHENTICATION_REQUIRED ? { status: 401, message } : failureIn(message);
  const fault = failure && faultFor(failure, account);
  if (fault) throw fault;
  return { ending: 'broken', problem: data ? `${message} ${JSON.stringify(data)}` : message };
}

/** An agent that is asked to cancel says what it has spent, so it gets a moment before it is ended. */
function afterGrace(signal: AbortSignal): AbortSignal {
  const later = new AbortController();
  signal.addEventListener('abort', () => setTimeout(() => later.abort(), CANCEL_GRACE_MS).unref());
  return later.signal;
}
