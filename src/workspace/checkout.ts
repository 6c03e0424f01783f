import type { OutputListener, ProcessResult, RunningProcess } from './process.ts';

/** What a sandboxed process may reach besides its checkout. */
export interface Grants {
  readable?: string[];
  writable?: string[];
  /** Not even the checkout is writable. */
  readOnly?: boolean;
}

export interface CommandOptions extends Grants {
  /** Names the saved log. */
  label: string;
  /** Added to the checkout's. */
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
  signal?: AbortSignal;
  onOutput?: OutputListener;
}

export interface Lease {
  id: string;
  port: number;
  dataDir: string;
}

/** A folder with the project's files, and the one way to run anything in it. */
export interface Checkout {
  root: string;
  /** Where agents and commands run: `root`, or the project's folder in a monorepo. */
  cwd: string;
  /** Private, and writable inside the sandbox at the same path as outside. */
  temp: string;
  /** Ours without API keys, plus package caches, the lease and what services printed. */
  env: NodeJS.ProcessEnv;
  /** Runs a project command through the shell, in the sandbox. Its output is redacted and saved. */
  run(command: string, options: CommandOptions): Promise<ProcessResult>;
  /** Starts an agent or a server in the sandbox. `env` is added to the checkout's. */
  start(argv: string[], options: { env?: NodeJS.ProcessEnv; signal?: AbortSignal } & Grants): RunningProcess;
  /** Brings services up, then reuses or runs the install. Undefined when no install ran. */
  setUp(command: string | undefined, signal?: AbortSignal): Promise<ProcessResult | undefined>;
  /** Once asked for, it is also in `env` as LEASE_ID, PORT and DATA_DIR. */
  lease(): Promise<Lease>;
  /** Wraps a test run: one at a time when `exclusive_tests` applies. */
  exclusively<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T>;
}
