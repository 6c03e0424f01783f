import { constants } from 'node:os';
import type { Ending } from '../../model/run.ts';
import type { Controls } from '../../runs/engine.ts';
import { drainInbox, STOPPED } from '../../runs/inbox.ts';
import type { Run } from '../../runs/run.ts';
import { endingOf } from '../../workflows/governor.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const INBOX_POLL_MS = 200;

export interface RunControls extends Controls {
  /** Aborted once the run is to stop. */
  signal: AbortSignal;
  interrupt(): void;
  /** The exit code of an interrupted run. */
  exitCode(): number;
  close(): void;
}

/** Ctrl-C, `stop` and `steer`. A second Ctrl-C does not wait for steps to wind down. */
export function controlRun(run: Run): RunControls {
  const [abort, left] = [new AbortController(), new AbortController()];
  const stopped = new Promise<Ending>((resolve) =>
    abort.signal.addEventListener('abort', () => resolve(abort.signal.reason)),
  );
  let received: NodeJS.Signals | undefined;
  const exitCode = (): number => 128 + constants.signals[received ?? 'SIGINT'];

  function onSignal(signal: NodeJS.Signals): void {
    if (received === 'SIGINT' && signal === 'SIGINT' && Date.now() - receivedAt > 300) process.exit(exitCode());
    received ??= signal;
    receivedAt ||= Date.now();
    left.abort();
    abort.abort({ outcome: 'interrupted', message: 'It was interrupted.' } satisfies Ending);
  }

  function readInbox(): void {
    try {
      if (drainInbox(run).stop) abort.abort(STOPPED);
    } catch (error) {
      abort.abort(endingOf(error));
    }
  }

  // A wrapper such as npm passes on the Ctrl-C that the terminal has already sent, which is not a second one.
  let receivedAt = 0;
  for (const signal of SIGNALS) process.on(signal, onSignal);
  const poll = setInterval(readInbox, INBOX_POLL_MS);
  return {
    stopped,
    signal: abort.signal,
    left: left.signal,
    exitCode,
    interrupt: () => onSignal('SIGINT'),
    steering() {
      readInbox();
      return run.state.steering.map(({ note }) => note);
    },
    close() {
      clearInterval(poll);
      for (const signal of SIGNALS) process.off(signal, onSignal);
    },
  };
}
