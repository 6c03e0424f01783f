import { constants } from 'node:os';
import { type CommonFlags, printResult } from '../output.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A wrapper such as npm passes on the Ctrl-C that the terminal has already sent, which is not a second one. */
const ECHO_MS = 300;

export interface Signals {
  /** From now on a signal calls `windDown`, and only a second Ctrl-C ends the process at once. */
  defer(windDown: () => void): void;
  interrupt(): void;
  /** The exit code of an interrupted run. */
  exitCode(): number;
  close(): void;
}

/** However early or often a run is interrupted, it prints one result and exits 128 plus the signal's number. */
export function watchSignals(id: string, flags: CommonFlags): Signals {
  let first: { signal: NodeJS.Signals; at: number } | undefined;
  let windDown: (() => void) | undefined;
  const exitCode = (): number => 128 + constants.signals[first?.signal ?? 'SIGINT'];

  function onSignal(signal: NodeJS.Signals): void {
    first ??= { signal, at: Date.now() };
    const insists = signal === 'SIGINT' && first.signal === 'SIGINT' && Date.now() - first.at > ECHO_MS;
    if (windDown && !insists) windDown();
    else {
      const message = `${id} was interrupted. ${windDown ? 'Go on with --resume.' : 'Run the same command again.'}`;
      printResult(flags, message, { id, outcome: 'interrupted', message });
      process.exit(exitCode());
    }
  }

  for (const signal of SIGNALS) process.on(signal, onSignal);
  return {
    exitCode,
    interrupt: () => onSignal('SIGINT'),
    defer(handler) {
      windDown = handler;
    },
    close() {
      for (const signal of SIGNALS) process.off(signal, onSignal);
    },
  };
}
