import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Iteration, iterationsOf, loopStateOf, type Signal } from '../../model/loop.ts';
import type { Run } from '../../runs/run.ts';
import { runLogOf } from '../../steps/loop/signal.ts';
import { logRow, loopLog, notesOf } from '../../views/loop-log.ts';

/** Keeps `loop-log.md` and `notes.md` current. An iteration only appends, so a long loop costs no more for each. */
export function watchLoopFiles(run: Run): void {
  const [log, notes] = [join(run.folder, 'loop-log.md'), join(run.folder, 'notes.md')];
  let signal: Signal | undefined;

  function writeWhole(ending?: string): void {
    const loop = loopStateOf(run.state);
    if (!loop) return;
    signal = loop.plan.signal;
    writeFileSync(log, loopLog(loop, run.state.base, ending));
    writeFileSync(notes, `# Notes\n${iterationsOf(loop).map(notesOf).join('')}`);
  }

  run.subscribe((event) => {
    if (event.type === 'run.resumed' || event.type === 'loop.planned') writeWhole();
    if (event.type === 'run.ended') writeWhole(event.message ?? '');
    if (event.type !== 'loop.iterated' || !signal) return;
    appendFileSync(log, logRow(signal, event.iteration));
    appendFileSync(notes, notesOf(event.iteration));
    explainMissingLog(run.folder, event.iteration);
  });
}

function explainMissingLog(folder: string, { number, reason }: Iteration): void {
  const file = runLogOf(folder, number);
  if (existsSync(file)) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `The signal did not run. ${reason}\n`);
}
