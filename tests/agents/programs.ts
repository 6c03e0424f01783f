import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { AgentSpec } from '../../src/model/settings.ts';

/** Made up, and put together here so that no scanner takes it for a leak. */
export const KEY = ['made', 'up', 'key', '5f0c2a7e91'].join('-');

const packageFile = (path: string) => fileURLToPath(new URL(`../../node_modules/${path}`, import.meta.url));

const require = createRequire(import.meta.url);
// Its install script links the right program into place; where scripts are off, only the platform's package has one.
const opencodePackage = dirname(require.resolve('opencode-ai/package.json'));
const linked = join(opencodePackage, 'bin/opencode.exe');
const opencode =
  statSync(linked).size > 1_000_000 ? linked : packageFile(`opencode-${process.platform}-${process.arch}/bin/opencode`);

/** The program that the Agent SDK's package ships. */
export const CLAUDE_CODE = `${['', '-musl'].map((libc) => packageFile(`@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}${libc}/claude`)).find(existsSync)}`;

export interface Program {
  name: string;
  spec(url: string): AgentSpec;
  env(url: string): Record<string, string>;
  knowsCost: boolean;
  /** Time enough to start, on a machine that is not busy. */
  seconds: number;
}

export const CLAUDE: Program = {
  name: 'Claude',
  spec: (url) => ({ provider: 'claude', model: 'sonnet', baseUrl: url }),
  env: () => ({ ANTHROPIC_API_KEY: KEY }),
  knowsCost: true,
  seconds: 2,
};

export const CODEX: Program = {
  name: 'Codex',
  spec: (url) => ({ provider: 'codex', model: 'gpt-5.5', baseUrl: `${url}/v1` }),
  env: () => ({ CODEX_API_KEY: KEY }),
  knowsCost: false,
  seconds: 2,
};

export const OPENCODE: Program = {
  name: 'opencode over ACP',
  spec: () => ({ provider: 'acp', command: [opencode, 'acp'], model: 'anthropic/claude-sonnet-4-5' }),
  env: (url) => ({
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: `${url}/v1`,
    // It would otherwise fetch a list of models and install packages, and a test talks only to its own server.
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_PURE: '1',
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ enabled_providers: ['anthropic'] }),
    npm_config_offline: 'true',
  }),
  knowsCost: true,
  seconds: 7,
};
