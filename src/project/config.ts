import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Fault } from '../model/fault.ts';
import type { AgentSpec, Budget, ProjectSettings, Role } from '../model/settings.ts';
import { defined, flag, listOf, number, positive, text } from './fields.ts';
import { nearest } from './nearest.ts';
import { normalised, readTextFile } from './text-file.ts';
import { parseYaml, validated } from './yaml-source.ts';

export const CONFIG_FILE = 'autobuild.yaml';

export interface Config {
  project: Omit<ProjectSettings, 'folder'>;
  agents: Partial<Record<Role | 'default' | 'escalate', AgentSpec>>;
  budget: Budget;
  notify?: string;
  browser?: string;
}

export function loadConfig(root: string): Config {
  const file = join(root, CONFIG_FILE);
  if (existsSync(file)) return parseConfig(readTextFile(file, CONFIG_FILE), CONFIG_FILE);
  // Passing over it would run with default agents, which its author may not want to see the code.
  if (existsSync(join(root, 'autobuild.yml'))) throw new Fault('invalid', `Rename autobuild.yml to ${CONFIG_FILE}.`);
  return parseConfig(undefined, CONFIG_FILE);
}

export function parseConfig(source: string | undefined, path: string): Config {
  const file = validated(parseYaml(normalised(source ?? ''), path, { uniqueKeys: true }), configFile);
  const { budget } = file;
  return defined({
    project: defined({
      commands: defined(file.commands),
      services: file.services,
      exclusiveTests: file.exclusive_tests,
      copy: file.copy,
      protect: file.protect,
      hiddenTests: file.hidden_tests,
      coverage: file.coverage,
      sandbox: { enabled: true, ...file.sandbox },
    }),
    agents: defined(file.agents),
    budget: {
      itemUsd: budget.item_usd,
      loopUsd: budget.loop_usd,
      runUsd: budget.run_usd,
      callsPerUsd: budget.calls_per_usd,
      tokensPerUsd: budget.tokens_per_usd,
    },
    notify: file.notify,
    browser: file.browser,
  });
}

/** `claude:sonnet`. A model's name may itself hold a colon. */
export function splitAgentName(name: string): { provider: string; model?: string } {
  const [provider = '', ...rest] = name.trim().split(':');
  return defined({ provider: provider.toLowerCase(), model: rest.join(':').trim() || undefined });
}

function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const advice = (key: string): string => `is an unknown key. Did you mean "${meant(key, shape)}"?`;
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? issue.keys.map(advice).join('\n') : undefined),
  });
}

/** The nearest key beside it, unless it is a right key that lost its indentation. */
function meant(key: string, shape: z.ZodRawShape): string | undefined {
  for (const [name, field] of Object.entries(shape)) {
    const inner = field instanceof z.ZodPrefault ? field.unwrap() : undefined;
    if (inner instanceof z.ZodObject && Object.hasOwn(inner.shape, key)) return `${name}.${key}`;
  }
  return nearest(key, Object.keys(shape));
}

const word = text.refine(Boolean, { error: 'must not be empty' });
const paths = listOf(word).prefault([]);
const percentage = number('a number from 0 to 100', (value) => value >= 0 && value <= 100);
const command = z
  .string({ error: 'must be a shell command, in quotes if need be, or "" to turn it off' })
  .trim()
  .optional();
const argv = z
  .array(z.union([z.string(), text]), { error: 'must be a list, such as [node, my-agent.mjs]' })
  .refine(([program]) => program, { error: 'must name a program' });

const agent = z
  .preprocess(
    (value) => (typeof value === 'string' ? splitAgentName(value) : value),
    section({
      provider: z
        .enum(['claude', 'codex'], {
          error: 'must be claude or codex. For another agent write { acp: […] } or { command: […] }.',
        })
        .optional(),
      model: word.optional(),
      base_url: z.url({ protocol: /^https?$/, error: 'must be an http or https address' }).optional(),
      acp: argv.optional(),
      command: argv.optional(),
    })
      .refine((entry) => [entry.provider, entry.acp, entry.command].filter(Boolean).length === 1, {
        error: 'needs exactly one of provider, acp and command',
        when: ({ issues }) => issues.length === 0,
      })
      .refine((entry) => entry.provider || !entry.base_url, {
        path: ['base_url'],
        error: 'is only for claude and codex',
      }),
  )
  .transform(({ provider, model, base_url, acp, command }): AgentSpec => {
    if (provider) return defined({ provider, model, baseUrl: base_url });
    return defined({ provider: acp ? 'acp' : 'command', command: acp ?? command ?? [], model });
  })
  .optional();

const configFile = section({
  commands: section({
    setup: command,
    build: command,
    test: command,
    lint: command,
    typecheck: command,
    start: command,
  }).prefault({}),
  services: section({ up: word, down: word.optional() }).optional(),
  exclusive_tests: flag.optional(),
  copy: paths,
  protect: paths,
  hidden_tests: word.optional(),
  coverage: section({ lines: percentage.default(80), branches: percentage.default(75) }).prefault({}),
  budget: section({
    item_usd: positive.default(25),
    loop_usd: positive.default(50),
    run_usd: positive.default(150),
    calls_per_usd: positive.default(4),
    tokens_per_usd: positive.default(500_000),
  }).prefault({}),
  sandbox: section({ writable: paths, docker: flag.default(false) }).prefault({}),
  notify: command,
  browser: word.optional(),
  agents: section({
    default: agent,
    player: agent,
    coach: agent,
    planner: agent,
    diagnoser: agent,
    escalate: agent,
  }).prefault({}),
});
