import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import * as z from 'zod';
import type { AgentCall } from '../../src/agents/agent.ts';
import { createAgent } from '../../src/agents/create.ts';
import type { AgentSpec } from '../../src/model/settings.ts';
import type { Usage } from '../../src/model/usage.ts';
import { playerOutputSchema, verdictSchema } from '../../src/model/verdict.ts';
import type { Checkout } from '../../src/workspace/checkout.ts';
import { openRepository } from '../../src/workspace/repository.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { missingSandbox } from '../support/programs.ts';
import { createRepository, type Files, git } from '../support/repository.ts';

export const sandboxed = !missingSandbox();

const schemaOf = (schema: z.ZodType) => z.toJSONSchema(schema, { target: 'draft-7', io: 'input' });
export const asCoach = { role: 'coach', purpose: 'review', access: 'read', schema: schemaOf(verdictSchema) } as const;
export const DONE = { status: 'done', summary: 'All there.' };

/** An agent program must see nothing of the environment or the home of whoever runs the tests. */
export function useEnvironment(variables: Record<string, string>) {
  for (const name of Object.keys(process.env)) if (!/^(PATH|TMPDIR|VITEST.*)$/.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

interface Options {
  files?: Files;
  env?: Record<string, string>;
  sandbox?: boolean;
}

/** A project, a throwaway home, and one checkout of it that lasts as long as the test. */
export async function setUpCalls({ files = { 'README.md': 'Hello\n' }, env, sandbox = sandboxed }: Options = {}) {
  const root = createRepository(files);
  const home = join(dirname(root), 'home');
  mkdirSync(home);
  useEnvironment({ HOME: home, ...env });
  const coverage = { lines: 0, branches: 0 };
  const settings = {
    folder: '',
    commands: {},
    copy: [],
    protect: [],
    coverage,
    sandbox: { enabled: sandbox, writable: [], docker: false },
  };
  const workspace = openWorkspace(await openRepository(root), settings, { runId: 'T-1' });
  const checkout = await new Promise<Checkout>((resolve, reject) => {
    const over = new Promise((release) =>
      onTestFinished(async () => void (await Promise.all([release(undefined), closed]))),
    );
    const closed = workspace.withCheckout(git(root, 'rev-parse', 'HEAD'), (opened) =>
      Promise.all([resolve(opened), over]),
    );
    closed.catch(reject);
  });

  const stateFolder = join(workspace.cacheFolder, 'state');
  const seen = { activity: [] as string[], usage: [] as Usage[], transcript: [] as string[] };
  const call = async (spec: AgentSpec, changes: Partial<AgentCall> = {}) =>
    (await createAgent(spec, root)).call({
      role: 'player',
      purpose: 'implement',
      item: 'T-1',
      turn: 1,
      prompt: { stable: 'STABLE-PART', specific: 'SPECIFIC-PART' },
      schema: schemaOf(playerOutputSchema),
      criteria: [],
      questions: [],
      dimensions: [],
      access: 'write',
      checkout,
      stateFolder,
      timeoutSeconds: 110,
      maxSteps: 50,
      allowance: { costUsd: 100, tokens: 1e9 },
      signal: new AbortController().signal,
      onActivity: (text) => seen.activity.push(text),
      onUsage: (usage) => seen.usage.push(usage),
      onTranscript: (line) => seen.transcript.push(line),
      ...changes,
    });
  return {
    root,
    home,
    checkout,
    stateFolder,
    seen,
    call,
    probe: async (spec: AgentSpec) => (await createAgent(spec, root)).probe(),
    spent: (kind: keyof Usage) => seen.usage.reduce((sum, usage) => sum + (usage[kind] ?? 0), 0),
    has: (path: string) => existsSync(join(checkout.root, path)),
  };
}

/** A `sleep` that no other test runs, and a way to see whether it is still there. */
export function uniqueSleep() {
  const command = `sleep 600.${process.pid}${Math.floor(Math.random() * 1e6)}`;
  const isRunning = () =>
    execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' })
      .split('\n')
      .some((line) => line.trim() === command);
  return { command, isRunning };
}
