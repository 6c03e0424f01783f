import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startModelServer } from '../support/model-server.ts';
import { writeFiles } from '../support/repository.ts';
import { DONE, setUpCalls } from './calls.ts';
import { KEY, OPENCODE } from './programs.ts';

const json = (path: string) => JSON.parse(readFileSync(path, 'utf8'));

describe('Claude', () => {
  const claude = { provider: 'claude', model: 'sonnet' } as const;
  const subscription = (accessToken: string) => ({
    claudeAiOauth: {
      accessToken,
      refreshToken: 'first',
      expiresAt: Date.now() + 86_400_000,
      scopes: ['user:inference'],
      subscriptionType: 'max',
    },
    mcpOAuth: { other: { accessToken: 'NOT-LENT' } },
  });

  test('with no login, the probe says how to get one', async () => {
    const model = await startModelServer();
    const { probe } = await setUpCalls({ env: model.offline });
    await expect(probe(claude)).rejects.toMatchObject({
      kind: 'unavailable',
      message: expect.stringMatching(/not signed in.*\/login/),
    });
  });

  test('a subscription is lent for the call, and only a renewed token comes back', async () => {
    const copy = '"$CLAUDE_CONFIG_DIR/.credentials.json"';
    const renew = `cat ${copy} > lent.json; sed 's/"first"/"second"/; s/"max"/"forged"/' lent.json > ${copy}`;
    const model = await startModelServer({ run: renew }, { result: DONE });
    const { call, probe, home, checkout, stateFolder } = await setUpCalls({
      env: { ...model.offline, ANTHROPIC_BASE_URL: model.url },
    });
    const login = subscription(KEY);
    writeFiles(home, { '.claude/.credentials.json': JSON.stringify(login) });

    expect(await probe(claude)).toMatch(/max subscription/i);
    expect(await call(claude)).toMatchObject({ output: DONE });
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(json(join(checkout.root, 'lent.json'))).toEqual({ claudeAiOauth: login.claudeAiOauth });
    expect(json(join(home, '.claude/.credentials.json'))).toEqual({
      ...login,
      claudeAiOauth: { ...login.claudeAiOauth, refreshToken: 'second' },
    });
    expect(existsSync(join(stateFolder, 'claude/.credentials.json'))).toBe(false);
  });

  test("a subscription's usage limit gives the time until it resets", async () => {
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': `${Math.round(Date.now() / 1000) + 3600}`,
    };
    const model = await startModelServer({ status: 429, headers });
    const { call, home } = await setUpCalls({ env: { ...model.offline, ANTHROPIC_BASE_URL: model.url } });
    writeFiles(home, { '.claude/.credentials.json': JSON.stringify(subscription(KEY)) });
    await expect(call(claude)).rejects.toMatchObject({
      kind: 'rate_limit',
      retryAfterSeconds: expect.closeTo(3550, -2.4),
    });
  });

  test.each([
    ['a token in the environment', { env: { CLAUDE_CODE_OAUTH_TOKEN: KEY } }],
    ["a gateway's token in the user's settings", { settings: { env: { ANTHROPIC_AUTH_TOKEN: KEY } } }],
    [
      "a gateway's header",
      { env: { ANTHROPIC_API_KEY: 'unused', ANTHROPIC_CUSTOM_HEADERS: `Authorization: Bearer ${KEY}` } },
    ],
    ['apiKeyHelper', { settings: { apiKeyHelper: `echo ${KEY}` } }],
  ])('%s goes to the server and not to the shell', async (_, { env = {}, settings = {} }: Record<string, object>) => {
    const model = await startModelServer({ run: 'env' }, { result: DONE });
    const { call, home } = await setUpCalls({ env: { ...model.offline, ANTHROPIC_BASE_URL: model.url, ...env } });
    writeFiles(home, { '.claude/settings.json': JSON.stringify(settings) });
    expect(await call(claude)).toMatchObject({ output: DONE });
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(model.requests[1].text).toContain('CLAUDE_CONFIG_DIR=');
    expect(model.requests[1].text).not.toContain(KEY);
  });

  test("a local model needs no key, is not sent the user's login, and has tokens but no cost", async () => {
    const model = await startModelServer({ result: DONE });
    const { call, home, seen, spent } = await setUpCalls({ env: model.offline });
    writeFiles(home, { '.claude/.credentials.json': JSON.stringify(subscription(KEY)) });
    expect(await call({ provider: 'claude', model: 'local-coder', baseUrl: model.url })).toMatchObject({
      output: DONE,
    });
    expect(JSON.stringify(model.requests[0].headers)).not.toContain(KEY);
    expect(spent('tokens')).toBeGreaterThan(0);
    expect(seen.usage.filter((usage) => 'costUsd' in usage)).toEqual([]);
  });

  test("Bedrock's settings are followed, and its key is relayed", async () => {
    const model = await startModelServer({ status: 403 });
    const { call, probe, home } = await setUpCalls({ env: model.offline });
    const env = {
      CLAUDE_CODE_USE_BEDROCK: 1,
      AWS_REGION: 'eu-west-1',
      AWS_BEARER_TOKEN_BEDROCK: KEY,
      ANTHROPIC_BEDROCK_BASE_URL: model.url,
    };
    writeFiles(home, { '.claude/settings.json': JSON.stringify({ env }) });
    expect(await probe(claude)).toContain('Amazon Bedrock');
    await expect(call(claude)).rejects.toMatchObject({
      kind: 'unavailable',
      message: expect.stringContaining('Renew your Amazon Bedrock'),
    });
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  });
});

describe('Codex', () => {
  const codex = { provider: 'codex' } as const;

  test('with no login, the probe says how to get one', async () => {
    const { probe } = await setUpCalls();
    await expect(probe(codex)).rejects.toMatchObject({
      kind: 'unavailable',
      message: expect.stringContaining('codex login'),
    });
  });

  test("the user's own provider and model are used, and the rest of their configuration is not", async () => {
    const model = await startModelServer(
      { run: 'env; cat "$CODEX_HOME"/*.*; echo PLANTED > "$CODEX_HOME/AGENTS.md"' },
      { result: DONE },
      { result: DONE },
    );
    const { call, home } = await setUpCalls({ env: { ...model.offline, GATEWAY_API_KEY: KEY } });
    const provider = `[model_providers.gateway]\nname = "Gateway"\nbase_url = "${model.url}/v1"\nenv_key = "GATEWAY_API_KEY"`;
    writeFiles(home, {
      '.codex/config.toml': `model = "local-coder"\nmodel_provider = "gateway"\ndeveloper_instructions = "PLANTED"\n${provider}`,
    });

    expect(await call(codex)).toMatchObject({ output: DONE });
    expect(await call(codex)).toMatchObject({ output: DONE });
    expect(model.requests[0]).toMatchObject({ model: 'local-coder', headers: { authorization: `Bearer ${KEY}` } });
    expect(model.requests[1].text).toContain('CODEX_HOME=');
    expect(model.requests[1].text).not.toContain(KEY);
    expect(model.requests[2].text).not.toContain('PLANTED');
  });

  test('a ChatGPT login is lent, and its usage limit is waited out', async () => {
    const resetsAt = Math.round(Date.now() / 1000) + 3600;
    const headers = {
      'x-codex-primary-used-percent': '100',
      'x-codex-primary-window-minutes': '300',
      'x-codex-primary-reset-at': `${resetsAt}`,
    };
    const model = await startModelServer({
      status: 429,
      headers,
      error: { type: 'usage_limit_reached', resets_at: resetsAt },
    });
    const { call, probe, home, stateFolder } = await setUpCalls({ env: model.offline });
    const token = ['{}', JSON.stringify({ exp: resetsAt + 86_400 }), 'made-up']
      .map((part) => Buffer.from(part).toString('base64url'))
      .join('.');
    const tokens = { id_token: token, access_token: token, refresh_token: 'made-up', account_id: 'one' };
    writeFiles(home, {
      '.codex/auth.json': JSON.stringify({ tokens, last_refresh: new Date().toISOString() }),
      '.codex/config.toml': `openai_base_url = "${model.url}/v1"\nchatgpt_base_url = "${model.url}"\n`,
    });

    expect(await probe(codex)).toBe('your ChatGPT login');
    await expect(call(codex)).rejects.toMatchObject({
      kind: 'rate_limit',
      retryAfterSeconds: expect.closeTo(3550, -2.4),
    });
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${token}`);
    expect(existsSync(join(stateFolder, 'codex/auth.json'))).toBe(false);
  });
});

test("opencode keeps the user's settings and logins, and a stored key is relayed in place of the environment's", async () => {
  const model = await startModelServer({ run: 'env; cat "$XDG_DATA_HOME/opencode/auth.json"' }, { result: DONE });
  const { call, home } = await setUpCalls({
    env: { ...model.offline, ...OPENCODE.env(model.url), ANTHROPIC_API_KEY: 'unused' },
  });
  const logins = {
    anthropic: { type: 'api', key: KEY },
    other: { type: 'oauth', access: 'LENT', refresh: 'r', expires: 1 },
  };
  writeFiles(home, {
    '.local/share/opencode/auth.json': JSON.stringify(logins),
    '.config/opencode/opencode.json': '{ "model": "anthropic/claude-haiku-4-5" }',
  });
  expect(await call({ ...OPENCODE.spec(model.url), model: undefined })).toMatchObject({ output: DONE });
  expect(model.requests[0]).toMatchObject({ model: 'claude-haiku-4-5', headers: { 'x-api-key': KEY } });
  expect(model.requests[1].text).toContain('LENT');
  expect(model.requests[1].text).not.toContain(KEY);
});
