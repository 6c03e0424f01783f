import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Fault } from '../../model/fault.ts';
import { runProcess } from '../../workspace/process.ts';
import type { Account } from '../failures.ts';
import { variablesMatching } from '../launch.ts';
import { lendLogin, readJsonFile } from '../login-file.ts';
import { type Relay, startRelay, type Upstream } from '../relay.ts';
import { isRecord } from '../streams.ts';
import type { Supervisor } from '../supervise.ts';

export const REMEDY = 'Run `claude` and sign in with /login, or set ANTHROPIC_API_KEY.';

/** Settings that choose a provider or a model, or say how to reach one. */
const SETTINGS =
  /^(?:ANTHROPIC_(?!.*(?:_KEY|_TOKEN)$)|CLAUDE_CODE_(?:USE_|SKIP_\w+_AUTH|CLIENT_|MAX_OUTPUT|EFFORT|DISABLE_)|DISABLE_|MAX_THINKING|(?:HTTPS?_PROXY|NODE_EXTRA_CA_CERTS)$)/;

interface Cloud {
  name: string;
  variables: RegExp;
  folder: string;
  key?: { variable: string; urlVariable: string; url(env: NodeJS.ProcessEnv): string };
}

const CLOUDS: Record<string, Cloud> = {
  CLAUDE_CODE_USE_BEDROCK: {
    name: 'Amazon Bedrock',
    variables: /^AWS_/,
    folder: '.aws',
    key: {
      variable: 'AWS_BEARER_TOKEN_BEDROCK',
      urlVariable: 'ANTHROPIC_BEDROCK_BASE_URL',
      url: (env) => `https://bedrock-runtime.${env.AWS_REGION ?? 'us-east-1'}.amazonaws.com`,
    },
  },
  CLAUDE_CODE_USE_VERTEX: {
    name: 'Google Vertex AI',
    variables: /^(?:GOOGLE_(?!API_KEY)|GCLOUD_|CLOUD_ML_|VERTEX_)/,
    folder: '.config/gcloud',
  },
  CLAUDE_CODE_USE_FOUNDRY: {
    name: 'Microsoft Foundry',
    variables: /^AZURE_(?!.*API_KEY)/,
    folder: '.azure',
    key: {
      variable: 'ANTHROPIC_FOUNDRY_API_KEY',
      urlVariable: 'ANTHROPIC_FOUNDRY_BASE_URL',
      url: (env) => `https://${env.ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com/anthropic`,
    },
  },
};

export interface Login {
  account: Account;
  env: NodeJS.ProcessEnv;
  readable: string[];
  /** A secret that goes through the relay, and the variables that point the program there. */
  relayed?: Upstream & { variable: string; urlVariable: string };
  /** Only the program can tell whether it is signed in. */
  stored?: boolean;
}

/** The login that Claude Code itself would use. Of the user's settings, only what reaches a model is taken. */
export async function findLogin(baseUrl: string | undefined): Promise<Login> {
  const settings = readJsonFile(join(configFolder(), 'settings.json')) ?? {};
  const env = { ...process.env, ...(isRecord(settings.env) && textValues(settings.env)) };
  const plain = { env: variablesMatching(env, SETTINGS), readable: [] };
  const cloud = Object.entries(CLOUDS).find(([variable]) => /^(1|true)$/i.test(env[variable] ?? ''))?.[1];
  if (cloud && !baseUrl) return cloudLogin(cloud, env, plain.env);

  const url = baseUrl || env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com';
  // A server that the project names is never sent the user's own sign-in.
  const key = (await apiKey(env, settings.apiKeyHelper)) ?? (baseUrl ? NO_KEY : signInKey(env));
  if (!key) return { ...plain, account: account('your Claude login'), stored: true };
  return {
    env: variablesMatching(plain.env, /^(?!CLAUDE_CODE_USE_|ANTHROPIC_CUSTOM_HEADERS)/),
    readable: [],
    account: account(`${key.source}, at ${url}`),
    relayed: { ...key, url, headers: customHeaders(env), urlVariable: 'ANTHROPIC_BASE_URL' },
  };
}

/** Makes the login work for one call of a program whose configuration folder is `home`. */
export async function openLogin(
  login: Login,
  home: string,
  supervisor: Supervisor,
): Promise<{ env: NodeJS.ProcessEnv; relay?: Relay }> {
  if (login.relayed) {
    const relay = await startRelay(login.relayed, login.account, supervisor);
    const { variable, urlVariable } = login.relayed;
    return { env: { ...login.env, [variable]: relay.standIn, [urlVariable]: relay.url }, relay };
  }
  const file = join(configFolder(), '.credentials.json');
  // On macOS the login is in the keychain, under a name made from the user's own configuration folder.
  if (login.stored && process.platform === 'darwin' && !existsSync(file))
    return { env: { ...login.env, CLAUDE_SECURESTORAGE_CONFIG_DIR: process.env.CLAUDE_CONFIG_DIR ?? '' } };
  if (login.stored)
    lendLogin(supervisor, file, join(home, '.credentials.json'), ({ claudeAiOauth }) => ({ claudeAiOauth }));
  return { env: login.env };
}

interface Key {
  variable: string;
  secret?: string;
  source: string;
}

const NO_KEY: Key = { variable: 'ANTHROPIC_API_KEY', source: 'no key' };

async function apiKey(env: NodeJS.ProcessEnv, helper: unknown): Promise<Key | undefined> {
  const key = keyIn(env, 'ANTHROPIC_AUTH_TOKEN') ?? keyIn(env, 'ANTHROPIC_API_KEY');
  if (key || typeof helper !== 'string') return key;
  let secret = '';
  const { exitCode } = await runProcess(['sh', '-c', helper], {
    cwd: homedir(),
    env,
    timeoutMs: 30_000,
    onOutput: (chunk, stream) => {
      if (stream === 'stdout') secret += chunk;
    },
  });
  if (exitCode !== 0 || !secret.trim())
    throw new Fault(
      'unavailable',
      `The apiKeyHelper in ${configFolder()}/settings.json gave no key. Run it to see why.`,
    );
  const variable = secret.startsWith('sk-ant-') ? 'ANTHROPIC_API_KEY' : 'ANTHROPIC_AUTH_TOKEN';
  return { variable, secret: secret.trim(), source: 'the key from apiKeyHelper' };
}

function signInKey(env: NodeJS.ProcessEnv): Key | undefined {
  const secret = readJsonFile(join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'))?.primaryApiKey;
  const fromConsole = {
    variable: 'ANTHROPIC_API_KEY',
    secret: String(secret),
    source: 'the key of your Console login',
  };
  return keyIn(env, 'CLAUDE_CODE_OAUTH_TOKEN') ?? (secret ? fromConsole : undefined);
}

function keyIn(env: NodeJS.ProcessEnv, variable: string): Key | undefined {
  const secret = env[variable]?.trim();
  return secret ? { variable, secret, source: `the key in ${variable}` } : undefined;
}

function cloudLogin(
  { name, variables, folder, key }: Cloud,
  env: NodeJS.ProcessEnv,
  settings: NodeJS.ProcessEnv,
): Login {
  const cloudAccount = { ...account(`your ${name} account`), remedy: `Renew your ${name} credentials, then resume.` };
  const secret = key && env[key.variable];
  if (secret) {
    const relayed = { ...key, secret, url: env[key.urlVariable] || key.url(env) };
    // With a key there is no need for the AWS client's slow search for other credentials.
    const aws = { AWS_REGION: env.AWS_REGION, AWS_EC2_METADATA_DISABLED: 'true' };
    return {
      account: cloudAccount,
      env: { ...settings, ...aws, ANTHROPIC_FOUNDRY_RESOURCE: undefined },
      readable: [],
      relayed,
    };
  }
  const files = [join(homedir(), folder), env.GOOGLE_APPLICATION_CREDENTIALS ?? ''].filter((path) => existsSync(path));
  return { account: cloudAccount, env: { ...settings, ...variablesMatching(env, variables) }, readable: files };
}

function customHeaders({ ANTHROPIC_CUSTOM_HEADERS: lines = '' }: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(
    [...lines.matchAll(/^\s*([\w-]+):(.*)$/gm)].map(([, name = '', value = '']) => [name.toLowerCase(), value.trim()]),
  );
}

function account(description: string): Account {
  return { agent: 'Claude', description, remedy: REMEDY };
}

function configFolder(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
}

function textValues(values: Record<string, unknown>): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value)]));
}
