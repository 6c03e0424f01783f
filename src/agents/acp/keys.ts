import { basename } from 'node:path';
import type { Account } from '../failures.ts';
import { variablesMatching } from '../launch.ts';
import { type Relay, startRelay } from '../relay.ts';
import type { Supervisor } from '../supervise.ts';
import type { TokenCounter } from './tokens.ts';

/** A key can be relayed when there is a variable by which agents are commonly pointed at another server. */
interface Provider {
  variable: string;
  urlVariable: string;
  url: string;
}

export interface Key extends Provider {
  secret: string;
}

export const ANTHROPIC = {
  variable: 'ANTHROPIC_API_KEY',
  urlVariable: 'ANTHROPIC_BASE_URL',
  url: 'https://api.anthropic.com',
};
export const OPENAI = { variable: 'OPENAI_API_KEY', urlVariable: 'OPENAI_BASE_URL', url: 'https://api.openai.com/v1' };
export const GEMINI = {
  variable: 'GEMINI_API_KEY',
  urlVariable: 'GOOGLE_GEMINI_BASE_URL',
  url: 'https://generativelanguage.googleapis.com',
};

export function keysInEnvironment(providers: Provider[] = [ANTHROPIC, OPENAI, GEMINI]): Key[] {
  return providers.flatMap((provider) => {
    const secret = process.env[provider.variable]?.trim();
    return secret ? { ...provider, secret } : [];
  });
}

export function accountOf(command: string[]): Account {
  const agent = basename(command[0] ?? '');
  const variables = keysInEnvironment().map(({ variable }) => variable);
  const description = `${agent}'s own login${variables.length ? `, or the key in ${variables.join(' or ')}` : ''}`;
  return { agent, description, remedy: `Start ${agent} by itself and sign in, or correct the key.` };
}

export async function relayKeys(
  keys: Key[],
  { account, tokens, supervisor }: { account: Account; tokens: TokenCounter; supervisor: Supervisor },
): Promise<{ env: NodeJS.ProcessEnv; relays: Relay[] }> {
  const env = variablesMatching(process.env, /^(?:ANTHROPIC|OPENAI)_(?:BASE_URL|MODEL)$/);
  const relays: Relay[] = [];
  for (const { variable, urlVariable, url, secret } of keys) {
    const upstream = { url: process.env[urlVariable] || url, secret, onResponse: tokens.watch };
    const relay = await startRelay(upstream, account, supervisor);
    Object.assign(env, { [variable]: relay.standIn, [urlVariable]: relay.url });
    relays.push(relay);
  }
  return { env, relays };
}
