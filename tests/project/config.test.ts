import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Fault } from '../../src/model/fault.ts';
import { describeAgent } from '../../src/model/settings.ts';
import { loadConfig, parseConfig } from '../../src/project/config.ts';
import { resolveSettings } from '../../src/project/settings.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

const parse = (text) => parseConfig(text, 'autobuild.yaml');
const settings = (text, flags = {}) => resolveSettings(parse(text), flags, { root: '/', folder: 'web' });

const EVERY_KEY = `commands:
  setup: npm ci
  lint: ""
  build:
services: { up: ./up.sh, down: ./down.sh }
exclusive_tests: yes
copy: .env
protect: [bench/**]
hidden_tests: ../acceptance
coverage: { lines: 90 }
budget: { item_usd: 2.5, calls_per_usd: 1, tokens_per_usd: 1000 }
sandbox: { writable: [/data], docker: true }
notify: ./tell-me.sh
browser: /usr/bin/chromium
agents:
  default: claude:sonnet
  coach: { provider: codex, model: 5.10, base_url: "http://127.0.0.1:8000/v1" }
  planner: { acp: [gemini, --acp] }
  player: { command: [node, agent.mjs, 8080, true, " "] }
`;

describe('autobuild.yaml', () => {
  test('has every key read, however it was saved', () => {
    expect(parse(EVERY_KEY)).toEqual({
      project: {
        commands: { setup: 'npm ci', lint: '' },
        services: { up: './up.sh', down: './down.sh' },
        exclusiveTests: true,
        copy: ['.env'],
        protect: ['bench/**'],
        hiddenTests: '../acceptance',
        coverage: { lines: 90, branches: 75 },
        sandbox: { enabled: true, writable: ['/data'], docker: true },
      },
      agents: {
        default: { provider: 'claude', model: 'sonnet' },
        coach: { provider: 'codex', model: '5.10', baseUrl: 'http://127.0.0.1:8000/v1' },
        planner: { provider: 'acp', command: ['gemini', '--acp'] },
        player: { provider: 'command', command: ['node', 'agent.mjs', '8080', 'true', ' '] },
      },
      budget: { itemUsd: 2.5, loopUsd: 50, runUsd: 150, callsPerUsd: 1, tokensPerUsd: 1000 },
      notify: './tell-me.sh',
      browser: '/usr/bin/chromium',
    });
    expect(parse(EVERY_KEY.replaceAll(' ', '\u00a0'))).toEqual(parse(EVERY_KEY));
    expect(Object.keys(parse(EVERY_KEY).project.commands)).toEqual(['setup', 'lint']);
    expect(parse(`\uFEFF${EVERY_KEY.replaceAll('\n', '\r\n')}`)).toEqual(parse(EVERY_KEY));
  });

  test.each(['', '# nothing yet\n', '---\n', 'commands:\nagents:\n'])('gives the defaults for %j', (text) => {
    expect(parse(text)).toEqual(loadConfig(temporaryFolder()));
    expect(parse(text).budget).toEqual({
      itemUsd: 25,
      loopUsd: 50,
      runUsd: 150,
      callsPerUsd: 4,
      tokensPerUsd: 500_000,
    });
  });

  test.each([
    ['comands:\n', ':1: comands is an unknown key. Did you mean "commands"?'],
    ['\ntest: make\n', ':2: test is an unknown key. Did you mean "commands.test"?'],
    ['commands:\n  lint: a\n  tests: b\n', ':3: commands.tests is an unknown key. Did you mean "test"?'],
    [
      'agents:\n  coach:\n    provider: codex\n    baseUrl: x\n',
      ':4: agents.coach.baseUrl is an unknown key. Did you mean "base_url"?',
    ],
    ['agents:\n  coach: gpt\n', ':2: agents.coach.provider must be claude or codex'],
    ['agents:\n  coach: { acp: [a], command: [b] }\n', ':2: agents.coach needs exactly one of'],
    ['agents:\n  coach: { command: node a.js }\n', ':2: agents.coach.command must be a list'],
    ['agents:\n  coach: { acp: [a], base_url: "http://a" }\n', 'base_url is only for claude and codex'],
    ['commands:\n  lint: false\n', ':2: commands.lint must be a shell command'],
    ['coverage: { lines: 101 }\n', 'coverage.lines must be a number from 0 to 100'],
    ['services: { down: x }\n', 'services.up is missing'],
    ['copy: [a]\ncopy: [b]\n', ':2: invalid YAML: Map keys must be unique'],
    ['commands:\n\ttest: a\n', ':2: invalid YAML'],
    ['copy: [a]\nprotect: [*.lock]\n', ':2: invalid YAML'],
    ['- a\n', ':1: the file must be "key: value" lines'],
  ])('refuses %j', (text, message) => {
    expect(() => parse(text)).toThrow(
      expect.objectContaining({ kind: 'invalid', message: expect.stringContaining(message) }),
    );
  });

  test('is not passed over when it is misnamed', () => {
    const root = temporaryFolder();
    writeFiles(root, { 'autobuild.yml': 'agents: { default: codex }' });
    expect(() => loadConfig(root)).toThrow('Rename autobuild.yml');
  });

  test('gives a result or a Fault, whatever is cut out of it', () => {
    const cut = fc.property(fc.nat(EVERY_KEY.length), fc.nat(30), fc.string({ maxLength: 3 }), (at, length, text) => {
      try {
        parse(EVERY_KEY.slice(0, at) + text + EVERY_KEY.slice(at + length));
      } catch (error) {
        expect(error).toBeInstanceOf(Fault);
        expect(error.message).toMatch(/^autobuild\.yaml:\d+: /);
      }
    });
    fc.assert(cut, { seed: 1, numRuns: 200 });
  });
});

describe('settings', () => {
  test('take the budget and the sandbox from the flags', () => {
    expect(settings('budget: { item_usd: 3 }', { budget: 7, sandbox: false })).toMatchObject({
      budget: { itemUsd: 3, runUsd: 7, loopUsd: 7 },
      project: { folder: 'web', sandbox: { enabled: false } },
    });
  });

  // Player, coach, planner, diagnoser.
  test.each([
    ['{}', {}, 'claude:sonnet claude:opus claude:opus claude:sonnet'],
    ['{ player: claude:haiku }', {}, 'claude:haiku claude:opus claude:opus claude:sonnet'],
    [
      '{ default: claude:sonnet, coach: claude:opus }',
      { model: 'haiku' },
      'claude:haiku claude:opus claude:haiku claude:haiku',
    ],
    ['{}', { agent: 'claude:opus', model: 'haiku' }, 'claude:opus claude:haiku claude:haiku claude:haiku'],
    ['{}', { agent: 'codex:qwen:7b' }, 'codex:qwen:7b codex:qwen:7b codex:qwen:7b codex:qwen:7b'],
    ['{ default: claude, player: claude, coach: codex:b }', { agent: 'codex:a' }, 'codex:a codex:b codex:a codex:a'],
    ['{ default: claude, player: codex }', {}, 'codex claude:opus claude:opus claude:sonnet'],
    ['{ default: claude, planner: codex:a }', {}, 'claude:sonnet codex:a codex:a claude:sonnet'],
    ['{ coach: claude }', { agent: 'claude', coach: 'codex' }, 'claude:sonnet codex claude:opus claude:sonnet'],
    [
      '{ default: { command: [a] }, escalate: { command: [b] } }',
      {},
      'command (a) command (a) command (a) command (a)',
    ],
  ])('assign roles for %s and %j', (agents, flags, expected) => {
    const { player, coach, planner, diagnoser } = settings(`agents: ${agents}`, flags).agents;
    expect([player, coach, planner, diagnoser].map(describeAgent).join(' ')).toBe(expected);
  });

  test('keep the address and the program of a provider that a flag names', () => {
    const local = 'agents: { player: { provider: claude, model: small, base_url: "http://127.0.0.1:1" } }';
    for (const flags of [{}, { agent: 'claude:large' }, { coach: 'claude' }]) {
      for (const spec of Object.values(settings(local, flags).agents)) expect(spec.baseUrl).toBe('http://127.0.0.1:1');
    }
    const { agents } = settings('agents: { planner: { command: [a] } }', { agent: 'command', model: 'm' });
    expect(agents.player).toEqual({ provider: 'command', command: ['a'], model: 'm' });
    expect(() => settings('', { agent: 'acp' })).toThrow('Name its program in autobuild.yaml');
    expect(() => settings('', { coach: 'opus' })).toThrow('--coach opus: no such agent');
  });

  test('never use a provider that the user did not name', () => {
    const entry = fc.constantFrom('codex', 'codex:a', { acp: ['a'] }, { command: ['b'] });
    const roles = fc.constantFrom('default', 'player', 'coach', 'planner', 'diagnoser', 'escalate');
    const flags = fc.record(
      { agent: fc.constant('codex'), coach: fc.constant('codex'), model: fc.constant('m') },
      { requiredKeys: [] },
    );
    const unnamed = fc.property(fc.dictionary(roles, entry, { minKeys: 1, maxKeys: 3 }), flags, (agents, given) => {
      const named = JSON.stringify({ agents, given });
      for (const { provider } of Object.values(settings(JSON.stringify({ agents }), given).agents))
        expect(named).toContain(provider);
    });
    fc.assert(unnamed, { seed: 1 });
  });
});
