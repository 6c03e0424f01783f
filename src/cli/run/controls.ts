import type { Ending } from '../../model/run.ts';
import type { Controls } from '../../runs/engine.ts';
import { drainInbox, STOPPED } from '../../runs/inbox.ts';
import type { Run } from '../../runs/run.ts';
import { endingOf } from '../../workflows/governor.ts';
import type { Signals } from './signals.ts';

const INBOX_POLL_MS = 200;

export interface RunControls extends Controls {
  /** Aborted once the run is to stop. */
  signal: AbortSignal;
  interrupt(): void;
  /** The notes that came after the last agent call began. */
  unread(): string[];
  close(): void;
}

/** Ctrl-C, `stop` and `steer`. */
export function controlRun(run: Run, signals: Signals): RunControls {
  const [abort, left] = [new AbortController(), new AbortController()];
  const stopped = new Promise<Ending>((resolve) =>
    abort.signal.addEventListener('abort', () => resolve(abort.signal.reason)),
  );
  const notes = (): string[] => run.state.steering.map(({ note }) => note);
  let read = notes().length;

  function readInbox(): void {
    try {
      if (drainInbox(run).stop) abort.abort(STOPPED);
    } catch (error) {
      abort.abort(endingOf(error));
    }
  }

  run.subscribe((event) => {
    if (event.type === 'step.started' && event.role) read = notes().length;
  });
  signals.defer(() => {
    left.abort();
    abort.abort({ outcome: 'interrupted', message: 'It was interrupted.' } satisfies Ending);
  });
  const poll = setInterval(readInbox, INBOX_POLL_MS);
  return {
    stopped,
    signal: abort.signal,
    left: left.signal,
    interrupt: signals.interrupt,
    steering() {
      readInbox();
      return [...new Set(notes())];
    },
    unread() {
      readInbox();
      return notes().slice(read);
    },
    close: () => clearInterval(poll),
  };
}
