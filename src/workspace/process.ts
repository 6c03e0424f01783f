import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { type Duplex, PassThrough, type Readable, type Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { Fault } from '../model/fault.ts';
import { afterAwake } from './clock.ts';
import { Excerpt } from './excerpt.ts';

export interface ProcessOptions {
  cwd: string;
  /** The whole environment. Left out, it is ours. */
  env?: NodeJS.ProcessEnv;
  input?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface ProcessResult {
  /** Undefined when a signal ended it; 127 when the program does not exist. */
  exitCode: number | undefined;
  timedOut: boolean;
  seconds: number;
  /** Standard output and error together. Of a long output, the start and the end. */
  output: string;
}

export interface RunningProcess {
  pid: number;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles once the program and all that it started have ended. */
  exited: Promise<{ exitCode: number | undefined }>;
  stop(): Promise<void>;
}

export type OutputListener = (chunk: string, stream: 'stdout' | 'stderr') => void;

/** Changes text as it streams by, and may hold some back until `end`. */
export interface TextFilter {
  write(chunk: string): string;
  end(): string;
}

interface RunOptions extends ProcessOptions {
  onOutput?: OutputListener;
  /** Makes a filter for each stream. It sees the output before any is cut or passed on. */
  filter?(): TextFilter;
}

const GRACE_MS = 2000;
const DRAIN_MS = 500;

/**
 * Leaves a watchdog in the program's process group, listening on descriptor 3. A line there asks the whole tree to end,
 * and the end of the pipe kills it. The kernel closes that pipe when we die, so this holds after our own `kill -9`.
 */
const WATCHED = `
below() {
  for list in /proc/$1/task/*/children; do
    children=; read -r children <"$list"
    for child in $children; do echo $child; below $child; done
  done
}
watch() {
  trap '' TERM INT HUP
  if read -r _; then asked=$(below $$); kill -TERM $asked 0; read -r _; fi
  kill -KILL $asked $(below $$) 0
}
(asked=; watch <&3 >/dev/null 2>&1 &) </dev/null
exec "$@" 3<&-`;

/** Starts a program in a process group of its own, which ends with the program, on abort, and when we die. */
export function startProcess(argv: string[], options: Pick<ProcessOptions, 'cwd' | 'env' | 'signal'>): RunningProcess {
  const { cwd, env = process.env, signal } = options;
  signal?.throwIfAborted();
  const stdio = ['pipe', 'pipe', 'pipe', 'pipe'] as const;
  const child = spawn('/bin/sh', ['-c', WATCHED, 'autobuild', ...argv], {
    cwd,
    env,
    detached: true,
    stdio: [...stdio],
  });
  // A start that failed is told by its missing id, and a program is free to close its input.
  for (const source of [child, ...(child.stdio ?? [])]) source?.on('error', () => {});
  const { pid } = child;
  if (pid === undefined) {
    const cause = existsSync(cwd) ? 'the system refused a new process' : `the folder ${cwd} does not exist`;
    throw new Fault('environment', `Could not start ${argv[0]}: ${cause}.`);
  }

  const watchdog = child.stdio[3] as Duplex;
  const watchdogGone = finished(watchdog, { writable: false }).catch(() => {});
  const exited = new Promise<number | null>((resolve) => child.once('exit', resolve)).then(async (code) => {
    signal?.removeEventListener('abort', stop);
    watchdog.end();
    await within(GRACE_MS, watchdogGone);
    killGroup(pid);
    return { exitCode: code ?? undefined };
  });

  async function stop(): Promise<void> {
    if (watchdog.writable) watchdog.write('\n');
    if (!(await within(GRACE_MS, exited))) child.kill('SIGKILL');
    await exited;
  }

  signal?.addEventListener('abort', stop);
  return {
    pid,
    stdin: child.stdin,
    stdout: relay(child.stdout, exited),
    stderr: relay(child.stderr, exited),
    exited,
    stop,
  };
}

/** Runs a program to its end. Throws the signal's reason when aborted. */
export async function runProcess(argv: string[], options: RunOptions): Promise<ProcessResult> {
  const started = performance.now();
  const running = startProcess(argv, options);
  const excerpt = new Excerpt();
  let timedOut = false;
  const onTimeout = (): void => {
    timedOut = true;
    void running.stop();
  };
  const cancelTimeout = options.timeoutMs === undefined ? undefined : afterAwake(options.timeoutMs, onTimeout);
  const exited = running.exited.finally(cancelTimeout);

  const read = async (stream: 'stdout' | 'stderr'): Promise<void> => {
    const filter = options.filter?.();
    const emit = (text: string): void => {
      if (!text) return;
      excerpt.add(text);
      options.onOutput?.(text, stream);
    };
    for await (const chunk of running[stream].setEncoding('utf8')) emit(filter ? filter.write(chunk) : chunk);
    if (filter) emit(filter.end());
  };

  running.stdin.end(options.input);
  try {
    const [{ exitCode }] = await Promise.all([exited, read('stdout'), read('stderr')]);
    options.signal?.throwIfAborted();
    return { exitCode, timedOut, seconds: (performance.now() - started) / 1000, output: excerpt.toString() };
  } finally {
    await running.stop();
  }
}

/** Keeps output for a reader that comes late, and ends it even when a process that left the group holds the pipe. */
function relay(source: Readable, exited: Promise<unknown>): Readable {
  // Room for all that a pipe can still hold when its writer has gone.
  const copy = new PassThrough({ highWaterMark: 1024 * 1024 });
  const drained = finished(source).catch(() => {});
  source.pipe(copy, { end: false });
  void Promise.race([drained, exited.then(() => within(DRAIN_MS, drained))]).then(() => {
    source.unpipe(copy).destroy();
    copy.end();
  });
  return copy;
}

/** Whether the promise settles in time. Events that are already waiting get their turn before the answer is no. */
function within(ms: number, promise: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => setImmediate(resolve, false), ms);
    void promise.then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

function killGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // The watchdog has already ended it.
  }
}
