import type { LogLevel } from '../../model/events.ts';
import type { Run } from '../../runs/run.ts';
import { liveFrame } from '../../views/live.ts';
import { logLine } from '../../views/log.ts';
import { type CommonFlags, forStream, say, streamFor } from '../output.ts';

const LEVELS: LogLevel[] = ['debug', 'info', 'warning', 'error'];
const REDRAW_MS = 100;

export interface Display {
  /** Takes the live view off the terminal, until the function that it returns is called. */
  pause(): () => void;
}

/** Lines for what has happened and, at a terminal, a live view below them. */
export async function displayRun(run: Run, flags: CommonFlags): Promise<Display> {
  const stream = streamFor(flags);
  const live =
    stream.isTTY && process.env.TERM !== 'dumb' ? (await import('log-update')).createLogUpdate(stream) : undefined;
  const least = leastLevel(flags);
  const noticed = new Set<string>();
  let held: string[] | undefined;
  let redraw: NodeJS.Immediate | undefined;

  function draw(): void {
    const size = { columns: stream.columns || 80, rows: stream.rows || 24 };
    if (!held) live?.(forStream(stream, liveFrame(run.state, Date.now(), size)));
  }

  run.subscribe((event) => {
    const line = logLine(event, run.state);
    if (!line || LEVELS.indexOf(line.level) < least || noticed.has(line.text)) return;
    if (event.type === 'notice') noticed.add(line.text);
    if (held) held.push(line.text);
    else if (live) {
      live.persist(forStream(stream, line.text));
      // That erased the live view, which would flicker if it waited for the next tick.
      clearImmediate(redraw);
      redraw = setImmediate(draw);
    } else say(flags, line.text);
  });
  if (live) setInterval(draw, REDRAW_MS).unref();
  return {
    pause() {
      const lines: string[] = [];
      held = lines;
      live?.clear();
      live?.done();
      return () => {
        for (const text of lines) say(flags, text);
        held = undefined;
      };
    },
  };
}

function leastLevel({ verbose }: CommonFlags): number {
  if (verbose) return 0;
  const wanted = (process.env.GUARDKIT_LOG_LEVEL ?? '')
    .trim()
    .toLowerCase()
    .replace(/^warn$/, 'warning')
    .replace('critical', 'error');
  return LEVELS.indexOf(LEVELS.find((level) => level === wanted) ?? 'info');
}
