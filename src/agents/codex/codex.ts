import { readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { ThreadEvent, ThreadItem } from '@openai/codex-sdk';
import { stringify } from 'smol-toml';
import manifest from '../../../package.json' with { type: 'json' };
import { Fault, messageOf } from '../../model/fault.ts';
import { packageFile } from '../../workspace/folders.ts';
import type { RunningProcess } from '../../workspace/process.ts';
import type { Agent, AgentCall, AgentReply } from '../agent.ts';
import { failureIn, faultFor } from '../failures.ts';
import { agentEnvironment, grantsFor, privateFolder, showActivity } from '../launch.ts';
import { writeAfresh } from '../login-file.ts';
import { setAgentFilesAside } from '../set-aside.ts';
import { describeExit, isRecord, jsonAnswerIn, parseJson, recordStream } from '../streams.ts';
import { type Supervisor, superviseProgram, wholePrompt } from '../supervise.ts';
import { configFor } from './config.ts';
import { findLogin, openLogin } from './login.ts';
import { findRollout, followRollout, type Rollout } from './rollout.ts';
import { strictSchema, withoutAddedNulls } from './strict-schema.ts';

const SDK = '@openai/codex-sdk';
const INSTALL = `npm install --global ${SDK}@${manifest.peerDependencies[SDK]}`;
const ROLLOUT_POLL_MS = 100;

type Spec = { model?: string; baseUrl?: string };

/** Codex, through its SDK. */
export function codexAgent(spec: Spec): Agent {
  return {
    async probe() {
      await findSdk();
      return findLogin(spec.baseUrl).account.description;
    },
    call: (call) => superviseProgram('Codex', call, (supervisor) => run(call, spec, supervisor)),
  };
}

async function findSdk(): Promise<string> {
  try {
    const url = import.meta.resolve(SDK);
    // This throws when the package with the program for this platform is missing.
    new (createRequire(url)(fileURLToPath(url)).Codex)();
    return url;
  } catch (error) {
    const missing = isRecord(error) && error.code === 'ERR_MODULE_NOT_FOUND';
    const cause = missing ? 'Codex is not installed.' : messageOf(error);
    throw new Fault(
      'unavailable',
      `${cause} Run \`${INSTALL}\` (without --global, if autobuild is installed in a project).`,
    );
  }
}

async function run(call: AgentCall, spec: Spec, supervisor: Supervisor): Promise<AgentReply> {
  const sdk = await findSdk();
  const login = findLogin(spec.baseUrl);
  const home = freshHome(call);
  if (call.access !== 'write') await setAgentFilesAside(call.checkout.root, supervisor);
  const { config, env, relay } = await openLogin(login, home, supervisor);
  writeAfresh(join(home, 'config.toml'), stringify({ ...config, ...configFor(call) }));

  const ask = ({ conversation, text }: { conversation?: string; text: string }): Promise<Turn> => {
    const rollout = followRollout(home, supervisor, conversation);
    const host = startHost(call, { sdk, home, env }, supervisor);
    const threadOptions = { model: spec.model, workingDirectory: call.checkout.cwd, skipGitRepoCheck: true };
    const outputSchema = strictSchema(call.schema);
    host.stdin.end(JSON.stringify({ sdk, threadOptions, conversation, text, outputSchema }));
    return followEvents(host, call, supervisor, rollout);
  };
  let turn = call.followUp && findRollout(home, call.followUp.conversation) ? await ask(call.followUp) : undefined;
  if (!turn?.conversation) turn = await ask({ text: wholePrompt(call.prompt) });

  if (turn.completed) return { ending: 'finished', output: withoutAddedNulls(jsonAnswerIn(turn.answer), call.schema) };
  const failure = turn.failure ? failureIn(turn.failure) : undefined;
  const fault =
    relay?.fault() ?? (failure && faultFor({ ...failure, retryAfterSeconds: turn.retryAfterSeconds }, login.account));
  if (fault) throw fault;
  return { ending: 'broken', problem: turn.failure ?? turn.exit };
}

/** The agent's shell can write here, so nothing but its conversations lasts from one call to the next. */
function freshHome(call: AgentCall): string {
  const home = privateFolder(call, 'codex');
  for (const name of readdirSync(home))
    if (name !== 'sessions') rmSync(join(home, name), { recursive: true, force: true });
  return home;
}

function startHost(
  call: AgentCall,
  { sdk, home, env }: { sdk: string; home: string; env: NodeJS.ProcessEnv },
  supervisor: Supervisor,
): RunningProcess {
  const host = packageFile('assets', 'codex-host.mjs');
  const packages = fileURLToPath(sdk).replace(/(?<=\/node_modules)\/.*/, '');
  return call.checkout.start([process.execPath, host], {
    ...grantsFor(call, [dirname(host), dirname(process.execPath), packages], [home]),
    env: { ...agentEnvironment(call), ...env, CODEX_HOME: home },
    signal: supervisor.signal,
  });
}

interface Turn {
  conversation?: string;
  answer: string;
  completed?: boolean;
  failure?: string;
  exit?: string;
  retryAfterSeconds?: number;
}

async function followEvents(
  host: RunningProcess,
  call: AgentCall,
  supervisor: Supervisor,
  rollout: Rollout,
): Promise<Turn> {
  const turn: Turn = { answer: '' };
  const errors = recordStream(host.stderr, supervisor.record);
  const catchUp = (): void => {
    try {
      if (turn.conversation) rollout.catchUp(turn.conversation);
    } catch (error) {
      // The agent's shell can reach that folder, and an error in a timer would end the whole run.
      supervisor.record(`[could not read Codex's usage: ${messageOf(error)}]`);
    }
  };
  const timer = setInterval(catchUp, ROLLOUT_POLL_MS);
  supervisor.afterwards(async () => {
    clearInterval(timer);
    await host.stop();
  });

  for await (const line of createInterface({ input: host.stdout })) {
    supervisor.record(line);
    const event = parseJson(line) as ThreadEvent | undefined;
    if (event?.type === 'thread.started') {
      turn.conversation = event.thread_id;
      supervisor.converse(event.thread_id);
    } else if (event?.type === 'item.started') showItem(event.item, call);
    else if (event?.type === 'item.completed' && event.item.type === 'agent_message') turn.answer = event.item.text;
    else if (event?.type === 'turn.completed') turn.completed = true;
    else if (event?.type === 'turn.failed') turn.failure = event.error.message;
  }
  const { exitCode } = await host.exited;
  catchUp();
  return { ...turn, exit: describeExit(exitCode, errors()), retryAfterSeconds: rollout.secondsToReset() };
}

function showItem(item: ThreadItem, call: AgentCall): void {
  if (item.type === 'command_execution')
    showActivity(call, 'Run', item.command.replace(/^\S+ -l?c (["']?)(.*)\1$/s, '$2'));
  if (item.type === 'file_change') showActivity(call, 'Edit', item.changes.map(({ path }) => path).join(', '));
  if (item.type === 'mcp_tool_call') showActivity(call, item.tool);
}
