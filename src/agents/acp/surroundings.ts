import { existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { AgentCall } from '../agent.ts';
import { privateFolder } from '../launch.ts';
import { lendLogin, readJsonFile } from '../login-file.ts';
import { isRecord } from '../streams.ts';
import type { Supervisor } from '../supervise.ts';
import { ANTHROPIC, GEMINI, type Key, keysInEnvironment, OPENAI } from './keys.ts';

export interface Surroundings {
  keys: Key[];
  env: NodeJS.ProcessEnv;
  readable: string[];
  writable: string[];
}

/** Where an agent that we know keeps its state and login. Any other needs its folder in `sandbox.writable`. */
export function surroundingsOf(command: string[], call: AgentCall, supervisor: Supervisor): Surroundings {
  const runs = (name: RegExp): boolean => command.some((word) => name.test(basename(word)));
  if (runs(/^opencode(?:-ai)?(?:@.+|\.exe)?$/)) return opencode(call, supervisor);
  if (runs(/^gemini(?:-cli)?(?:@.+)?$/)) return gemini(call, supervisor);
  return { keys: keysInEnvironment(), env: {}, readable: [], writable: [] };
}

function opencode(call: AgentCall, supervisor: Supervisor): Surroundings {
  const folder = (kind: string): string => privateFolder(call, kind, 'opencode');
  const [data, state, cache] = [folder('data'), folder('state'), folder('cache')];
  const userConfig = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode');
  const config = mirrorConfig(userConfig, folder('config'));
  const denied = { read: ['edit', 'bash'], run: ['edit'], write: [] }[call.access];
  const permissions = [...denied, 'task', 'skill', 'question', 'webfetch', 'websearch'].map((tool) => [tool, 'deny']);
  return {
    keys: lendOpencodeLogins(data, supervisor),
    env: {
      XDG_CONFIG_HOME: dirname(config),
      XDG_DATA_HOME: dirname(data),
      XDG_STATE_HOME: dirname(state),
      XDG_CACHE_HOME: dirname(cache),
      OPENCODE_PERMISSION: JSON.stringify(Object.fromEntries(permissions)),
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
      OPENCODE_DISABLE_CLAUDE_CODE: '1',
      OPENCODE_DISABLE_EXTERNAL_SKILLS: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
    },
    readable: [config, userConfig],
    writable: [data, state, cache],
  };
}

/** opencode stops unless it finds, or can write, a configuration folder with a .gitignore. This one is read-only. */
function mirrorConfig(original: string, mirror: string): string {
  for (const name of readdirSync(mirror)) rmSync(join(mirror, name), { recursive: true });
  writeFileSync(join(mirror, '.gitignore'), '');
  for (const name of existsSync(original) ? readdirSync(original) : [])
    if (name !== '.gitignore') symlinkSync(join(original, name), join(mirror, name));
  return mirror;
}

/** A stored login wins over the environment, as it does in opencode. A stored key that can be relayed is not lent. */
function lendOpencodeLogins(data: string, supervisor: Supervisor): Key[] {
  const file = join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'opencode', 'auth.json');
  const logins = readJsonFile(file) ?? {};
  // Its Anthropic client, unlike Anthropic's own, takes the version as part of the base URL.
  const providers = { anthropic: { ...ANTHROPIC, url: `${ANTHROPIC.url}/v1` }, openai: OPENAI };
  const isRelayed = (id: string, login: unknown): boolean => id in providers && isRecord(login) && login.type === 'api';
  lendLogin(supervisor, file, join(data, 'auth.json'), (all) =>
    Object.fromEntries(Object.entries(all).filter(([id, login]) => !isRelayed(id, login))),
  );
  return Object.entries(providers).flatMap(([id, provider]) => {
    const login = logins[id];
    if (!isRecord(login)) return keysInEnvironment([provider]);
    return isRelayed(id, login) ? { ...provider, secret: String(login.key) } : [];
  });
}

function gemini(call: AgentCall, supervisor: Supervisor): Surroundings {
  const folder = privateFolder(call, 'gemini', '.gemini');
  const userFolder = join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini');
  lendLogin(supervisor, join(userFolder, 'oauth_creds.json'), join(folder, 'oauth_creds.json'));
  lendLogin(supervisor, join(userFolder, 'settings.json'), join(folder, 'settings.json'), ({ security, model }) => ({
    security,
    model,
  }));
  return {
    keys: keysInEnvironment([GEMINI]),
    env: { GEMINI_CLI_HOME: dirname(folder) },
    readable: [],
    writable: [folder],
  };
}
