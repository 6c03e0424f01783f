import type { Commands } from '../model/settings.ts';
import type { Checkout } from '../workspace/checkout.ts';
import type { ProcessResult } from '../workspace/process.ts';
import type { EvidenceContext } from './check.ts';
import { runTests, type TestRun } from './runners/run-tests.ts';
import { type Limit, runWithin } from './time-limit.ts';

/** The commands that run between setup and the tests, in order. */
export const CHECK_COMMANDS = ['build', 'typecheck', 'lint'] as const;
export type CheckCommand = (typeof CHECK_COMMANDS)[number];

/** How the project's commands did on one tree. A command that did not run is left out. */
export interface Measurement extends Partial<Record<'setup' | CheckCommand, ProcessResult>> {
  test?: TestRun;
}

/** A checkout, and what is needed to run the project's commands in it. */
export interface Site {
  context: EvidenceContext;
  checkout: Checkout;
  commands: Commands;
  /** Put before the names of logs: `base-`, or nothing. */
  prefix: string;
  limit(command: CheckCommand | 'test'): Limit;
}

export interface TestSelection {
  label: string;
  files?: string[];
  coverageOf?: string[];
  /** In place of the project's test command. */
  command?: string;
  limit?: Limit;
}

export function succeeded(result: ProcessResult): boolean {
  return result.exitCode === 0 && !result.timedOut;
}

/** The shell's codes for a program that is not there, or cannot be run. */
export function couldNotStart(result: ProcessResult | TestRun): boolean {
  return result.exitCode === 126 || result.exitCode === 127 || ('cannotStart' in result && Boolean(result.cannotStart));
}

export function isGreen(measurement: Measurement): boolean {
  const ran = Object.values(measurement).filter(Boolean);
  return ran.every(succeeded) && !measurement.test?.tests?.some(({ status }) => status === 'failed');
}

export async function runSetup(site: Site): Promise<ProcessResult | undefined> {
  const result = await site.checkout.setUp(site.commands.setup, site.context.signal);
  return result && portable(site, result);
}

export async function runCommand(site: Site, name: CheckCommand): Promise<ProcessResult | undefined> {
  const command = site.commands[name];
  if (!command) return undefined;
  const options = { label: site.prefix + name, signal: site.context.signal };
  const result = await runWithin(site.limit(name), site.checkout, command, options);
  return portable(site, result);
}

export async function runSuite(site: Site, selection: TestSelection): Promise<TestRun> {
  const { checkout, context } = site;
  const { label, command = site.commands.test ?? '', limit = site.limit('test'), ...narrowing } = selection;
  const request = { command, label: site.prefix + label, ...narrowing, timeoutMs: limit, signal: context.signal };
  const result = await checkout.exclusively(() => runTests(checkout, request), context.signal);
  const tests = result.tests?.map((test) => ({
    ...test,
    name: test.name.map(context.workspace.redact),
    message: test.message && withoutRoot(site, context.workspace.redact(test.message)),
  }));
  return { ...portable(site, result), tests };
}

/** Every checkout has another path, which would make the same output differ. */
function portable<T extends ProcessResult>(site: Site, result: T): T {
  return { ...result, output: withoutRoot(site, result.output) };
}

function withoutRoot({ checkout }: Site, text: string): string {
  return text
    .replaceAll(`file://${checkout.root}/`, '')
    .replaceAll(`${checkout.root}/`, '')
    .replaceAll(checkout.root, '.');
}
