import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { Fault, messageOf } from '../../model/fault.ts';
import type { Account } from '../failures.ts';
import { lendLogin, readJsonFile } from '../login-file.ts';
import { type Relay, startRelay, type Upstream } from '../relay.ts';
import { isRecord } from '../streams.ts';
import type { Supervisor } from '../supervise.ts';

const REMEDY = 'Run `codex login`, or set CODEX_API_KEY.';
const PREFERENCES = [
  'model',
  'model_reasoning_effort',
  'model_context_window',
  'service_tier',
  'chatgpt_base_url',
  'openai_base_url',
];

type Config = Record<string, unknown>;

export interface Login {
  account: Account;
  /** The part of the user's config.toml that chooses a model. Its hooks, servers and trusted folders stay behind. */
  preferences: Config;
  /** Absent for a ChatGPT login, which the program renews by itself. */
  upstream?: Upstream;
  provider?: Config;
  /** The variable that holds the key, which the user's own provider may give any name. */
  variable?: string;
}

export function findLogin(baseUrl: string | undefined): Login {
  const config = userConfig();
  const preferences = Object.fromEntries(Object.entries(config).filter(([name]) => PREFERENCES.includes(name)));
  const viaRelay = (source: string, upstream: Upstream, provider?: Config): Login => ({
    account: account(`${upstream.secret ? source : 'no key'}, at ${upstream.url}`),
    preferences,
    upstream,
    provider,
  });
  const keyIn = (variable: string, url: string, provider?: Config): Login => ({
    ...viaRelay(`the key in ${variable}`, { url, secret: process.env[variable]?.trim() || undefined }, provider),
    variable,
  });
  const variable = process.env.CODEX_API_KEY ? 'CODEX_API_KEY' : 'OPENAI_API_KEY';
  // A server that the project names is never sent the user's own sign-in.
  if (baseUrl) return keyIn(variable, baseUrl);

  const own = isRecord(config.model_providers) && config.model_providers[String(config.model_provider)];
  if (isRecord(own) && !own.requires_openai_auth) {
    const { base_url, env_key, experimental_bearer_token: token, ...provider } = own;
    if (token) return viaRelay('the token in config.toml', { url: String(base_url), secret: String(token) }, provider);
    return keyIn(String(env_key), String(base_url), provider);
  }

  const url = String(
    (isRecord(own) && own.base_url) ||
      config.openai_base_url ||
      process.env.OPENAI_BASE_URL ||
      'https://api.openai.com/v1',
  );
  const stored = process.env.CODEX_API_KEY ? undefined : readJsonFile(authFile());
  if (stored?.tokens) return { account: account('your ChatGPT login'), preferences };
  if (stored?.OPENAI_API_KEY)
    return viaRelay('the key from `codex login`', { url, secret: String(stored.OPENAI_API_KEY) });
  if (process.env[variable]) return keyIn(variable, url);
  const keyring = config.cli_auth_credentials_store
    ? ' A login in the system keyring cannot be used: set cli_auth_credentials_store = "file" in config.toml first.'
    : '';
  throw new Fault('unavailable', `Codex is not signed in. ${REMEDY}${keyring}`);
}

/** Makes the login work for one call of a program whose CODEX_HOME is `home`. */
export async function openLogin(
  login: Login,
  home: string,
  supervisor: Supervisor,
): Promise<{ config: Config; env: NodeJS.ProcessEnv; relay?: Relay }> {
  if (!login.upstream) {
    lendLogin(supervisor, authFile(), join(home, 'auth.json'), ({ OPENAI_API_KEY: _, ...chatGpt }) => chatGpt);
    return { config: login.preferences, env: {} };
  }
  const relay = await startRelay(login.upstream, login.account, supervisor);
  // The built-in provider tries WebSockets first, which a plain server makes it wait seconds for.
  const provider = {
    name: 'autobuild',
    ...login.provider,
    base_url: relay.url,
    env_key: 'CODEX_API_KEY',
    wire_api: 'responses',
    supports_websockets: false,
    request_max_retries: 2,
    stream_max_retries: 2,
  };
  const config = { ...login.preferences, model_provider: 'autobuild', model_providers: { autobuild: provider } };
  return {
    config,
    env: { ...(login.variable && { [login.variable]: undefined }), CODEX_API_KEY: relay.standIn },
    relay,
  };
}

function userConfig(): Config {
  const file = join(userFolder(), 'config.toml');
  try {
    return existsSync(file) ? parse(new TextDecoder().decode(readFileSync(file))) : {};
  } catch (error) {
    // Only the first line: the rest quotes the file, which may hold a token.
    throw new Fault('unavailable', `Codex's ${file} cannot be read: ${messageOf(error).split('\n')[0]}`);
  }
}

function account(description: string): Account {
  return { agent: 'Codex', description, remedy: REMEDY };
}

function authFile(): string {
  return join(userFolder(), 'auth.json');
}

function userFolder(): string {
  return process.env.CODEX_HOME || join(homedir(), '.codex');
}
