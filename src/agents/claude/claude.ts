import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type HookCallback,
  type Options,
  type Query,
  query,
  type SDKUserMessage,
} from '@anthropic-ai/claude-agent-sdk/core';
import { Fault, messageOf } from '../../model/fault.ts';
import { startProcess } from '../../workspace/process.ts';
import type { Agent, AgentCall, AgentReply } from '../agent.ts';
import { agentEnvironment, grantsFor, privateFolder, withoutForeign } from '../launch.ts';
import { recordStream } from '../streams.ts';
import { type Supervisor, superviseProgram } from '../supervise.ts';
import { findLogin, type Login, openLogin, REMEDY } from './login.ts';
import { followMessages, type Listener, OUTPUT_TOOL } from './messages.ts';
import { NO_CONFIGURATION, optionsFor, QUIET, UNATTENDED } from './options.ts';
import { asSpawned } from './process.ts';
import { totalsSoFar, trackSpending } from './spending.ts';

const PROBE_MS = 30_000;
/** The longest that a request, or the end of a call, is held back to learn the cost so far. */
const COST_WAIT_MS = 1500;

/** Claude Code, through the Agent SDK. */
export function claudeAgent(spec: { model?: string; baseUrl?: string }): Agent {
  return {
    async probe() {
      const login = await findLogin(spec.baseUrl);
      return login.stored ? describeStoredLogin(login) : login.account.description;
    },
    call: (call) =>
      superviseProgram('Claude', call, async (supervisor) =>
        run(call, spec.model, await findLogin(spec.baseUrl), supervisor),
      ),
  };
}

async function run(
  call: AgentCall,
  model: string | undefined,
  login: Login,
  supervisor: Supervisor,
): Promise<AgentReply> {
  const home = privateFolder(call, 'claude');
  const { env, relay } = await openLogin(login, home, supervisor);
  const listener = { call, supervisor, relay, account: login.account, spending: trackSpending(supervisor) };
  const options = { ...optionsFor(call), model, env: { ...env, ...UNATTENDED, CLAUDE_CONFIG_DIR: home } };
  const open = (resume?: string): Program => launch({ ...options, resume }, login.readable, home, listener);

  if (call.followUp) {
    const continued = open(call.followUp.conversation);
    if (await continued.query.initializationResult().catch(() => false)) {
      listener.spending.startFrom(await totalsSoFar(continued.query));
      return continued.ask(call.followUp.text);
    }
    supervisor.signal.throwIfAborted();
  }
  return open().ask(call.prompt.specific);
}

interface Program {
  query: Query;
  ask(text: string): Promise<AgentReply>;
}

function launch(options: Options, readable: string[], home: string, listener: Listener): Program {
  const { call, supervisor, spending } = listener;
  const input = new PassThrough({ objectMode: true });
  const end = new AbortController();
  let errors = (): string => '';
  let exited: Promise<unknown> | undefined;

  const learnCost = (): Promise<void> =>
    Promise.race([totalsSoFar(running).then(spending.countCost), sleep(COST_WAIT_MS, undefined, { ref: false })]);
  const betweenRequests: HookCallback = async (event) => {
    if ('tool_calls' in event && event.tool_calls.some(({ tool_name }) => tool_name === OUTPUT_TOOL)) return {};
    await learnCost();
    supervisor.step();
    return { continue: !supervisor.signal.aborted };
  };

  const running: Query = query({
    prompt: input,
    options: {
      ...options,
      hooks: { PostToolBatch: [{ hooks: [betweenRequests] }] },
      spawnClaudeCodeProcess({ command, args, env }) {
        const child = call.checkout.start([command, ...args], {
          ...grantsFor(call, [dirname(command), ...readable], [home]),
          env: { ...agentEnvironment(call), ...env },
          signal: end.signal,
        });
        errors = recordStream(child.stderr, supervisor.record);
        exited = child.exited;
        return asSpawned(child);
      },
    },
  });
  // Ended at once, it would take with it the cost of its latest request.
  supervisor.signal.addEventListener('abort', () => void learnCost().then(() => end.abort()));
  supervisor.afterwards(async () => {
    // A closed input lets it save the conversation, and its cost, before it goes.
    input.end();
    await Promise.race([exited, sleep(COST_WAIT_MS, undefined, { ref: false })]);
    end.abort();
    running.close();
    await exited;
  });

  return {
    query: running,
    async ask(text) {
      supervisor.signal.throwIfAborted();
      input.write({
        type: 'user',
        message: { role: 'user', content: text },
        parent_tool_use_id: null,
      } satisfies SDKUserMessage);
      return followMessages(running, listener).catch((error: unknown) => {
        throw error instanceof Fault ? error : new Error(`${messageOf(error)}\n${errors()}`.trim());
      });
    },
  };
}

/** Starts the program with no prompt, in no project, only to ask who is signed in. */
async function describeStoredLogin(login: Login): Promise<string> {
  const { CLAUDE_CONFIG_DIR } = process.env;
  const signal = AbortSignal.timeout(PROBE_MS);
  let running: Query | undefined;
  let stop = async (): Promise<void> => {};
  try {
    running = query({
      prompt: new PassThrough({ objectMode: true }),
      options: {
        ...NO_CONFIGURATION,
        tools: [],
        persistSession: false,
        env: { ...process.env, ...withoutForeign(process.env), ...login.env, ...QUIET, CLAUDE_CONFIG_DIR },
        spawnClaudeCodeProcess({ command, args, env }) {
          const child = startProcess([command, ...args], { cwd: tmpdir(), env, signal });
          stop = child.stop;
          return asSpawned(child);
        },
      },
    });
    const { email, subscriptionType, tokenSource = 'none', apiKeySource } = await running.accountInfo();
    if (!email && !subscriptionType && !apiKeySource && tokenSource === 'none')
      throw new Fault('unavailable', `Claude is not signed in. ${REMEDY}`);
    return [subscriptionType ? `your ${subscriptionType} subscription` : 'your Claude login', email]
      .filter(Boolean)
      .join(', ');
  } catch (error) {
    throw error instanceof Fault ? error : new Fault('unavailable', `Claude Code did not start: ${messageOf(error)}`);
  } finally {
    running?.close();
    await stop();
  }
}
