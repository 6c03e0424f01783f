import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { AgentCall } from '../agent.ts';
import type { Account } from '../failures.ts';
import { privateFolder } from '../launch.ts';
import { lendLogin } from '../login-file.ts';
import { type Relay, startRelay } from '../relay.ts';
import type { Supervisor } from '../supervise.ts';
import type { TokenCounter } from './tokens.ts';

/** The keys that can be relayed: each has a variable by which agents are commonly pointed at another server. */
const PROVIDERS = [
  { key: 'ANTHROPIC_API_KEY', urlVariable: 'ANTHROPIC_BASE_URL', url: 'https://api.anthropic.com' },
  { key: 'OPENAI_API_KEY', urlVariable: 'OPENAI_BASE_URL', url: 'https://api.openai.com/v1' },
  { key: 'GEMINI_API_KEY', urlVariable: 'GOOGLE_GEMINI_BASE_URL', url: 'https://generativelanguage.googleapis.com' },
];

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  readable: string[];
  writable: string[];
}

export function accountOf(command: string[]): Account {
  const agent = basename(command[0] ?? '');
  const keys = PROVIDERS.filter(({ key }) => process.env[key]).map(({ key }) => key);
  const description = `${agent}'s own login${keys.length ? `, or the key in ${keys.join(' or ')}` : ''}`;
  return { agent, description, remedy: `Start ${agent} by itself and sign in, or correct the key.` };
}

export async function relayKeys(
  account: Account,
  tokens: TokenCounter,
  supervisor: Supervisor,
): Promise<{ env: NodeJS.ProcessEnv; relays: Relay[] }> {
  const env: NodeJS.ProcessEnv = {};
  const relays: Relay[] = [];
  for (const { key, urlVariable, url } of PROVIDERS) {
    const [secret, ownUrl] = [process.env[key], process.env[urlVariable]];
    env[urlVariable] = ownUrl;
    if (!secret) continue;
    const relay = await startRelay({ url: ownUrl || url, secret, onResponse: tokens.watch }, account, supervisor);
    Object.assign(env, { [key]: relay.standIn, [urlVariable]: relay.url });
    relays.push(relay);
  }
  return { env, relays };
}

/** Where an agent that we know keeps its state and login. Any other needs its folder in `sandbox.writable`. */
export function surroundingsOf(command: string[], call: AgentCall, supervisor: Supervisor): Surroundings {
  const runs = (name: RegExp): boolean => command.some((word) => name.test(basename(word)));
  if (runs(/^opencode/)) return opencode(call, supervisor);
  if (runs(/^gemini/)) return gemini(call, supervisor);
  return { env: {}, readable: [], writable: [] };
}

function opencode(call: AgentCall, supervisor: Supervisor): Surroundings {
  const [data, state, cache] = ['data', 'state', 'cache'].map((kind) => privateFolder(call, kind, 'opencode')) as [
    string,
    string,
    string,
  ];
  const userData = process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share');
  const userConfig = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode');
  lendLogin(supervisor, join(userData, 'opencode', 'auth.json'), join(data, 'auth.json'));
  const denied = { read: ['edit', 'bash'], run: ['edit'], write: [] }[call.access];
  const permissions = [...denied, 'task', 'skill', 'question', 'webfetch', 'websearch'].map((tool) => [tool, 'deny']);
  return {
    env: {
      XDG_DATA_HOME: dirname(data),
      XDG_STATE_HOME: dirname(state),
      XDG_CACHE_HOME: dirname(cache),
      OPENCODE_PERMISSION: JSON.stringify(Object.fromEntries(permissions)),
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
      OPENCODE_DISABLE_CLAUDE_CODE: '1',
      OPENCODE_DISABLE_EXTERNAL_SKILLS: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
    },
    readable: [userConfig].filter((folder) => existsSync(folder)),
    writable: [data, state, cache],
  };
}

function gemini(call: AgentCall, supervisor: Supervisor): Surroundings {
  const folder = privateFolder(call, 'gemini', '.gemini');
  const userFolder = join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini');
  lendLogin(supervisor, join(userFolder, 'oauth_creds.json'), join(folder, 'oauth_creds.json'));
  lendLogin(supervisor, join(userFolder, 'settings.json'), join(folder, 'settings.json'), ({ security, model }) => ({
    security,
    model,
  }));
  return { env: { GEMINI_CLI_HOME: dirname(folder) }, readable: [], writable: [folder] };
}
