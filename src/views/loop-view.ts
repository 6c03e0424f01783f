import { type Iteration, iterationsOf, type LoopState, loopStateOf } from '../model/loop.ts';
import { describeIteration } from '../model/loop-words.ts';
import { oneLine } from '../model/text.ts';
import type { KindView } from './kind-view.ts';
import { COLUMNS, COMPARISON_COLUMNS, comparisonRows, findingsOf, rowsOf, summaryLine } from './loop-log.ts';
import { MARKS, paint, plain } from './style.ts';
import { resumeCommand, shellWord } from './words.ts';

const MAX_ROWS = 40;
const MAX_CELL = 160;
const STATUS_MARKS: Record<Iteration['status'], string> = {
  keep: MARKS.pass,
  scored: MARKS.pass,
  confirmed: MARKS.pass,
  discard: MARKS.unknown,
  refuted: MARKS.unknown,
  crash: MARKS.fail,
};

export const loopView: KindView = {
  resultItems(state) {
    const loop = loopStateOf(state);
    return (loop ? iterationsOf(loop) : []).map(
      ({ id, description, status, reading, commit, branch, dropped, reason }) => ({
        ...{ id, description, status, metric: reading?.metric ?? null },
        ...{ reason, commit, branch: dropped ? undefined : branch },
      }),
    );
  },

  summary(state) {
    const loop = loopStateOf(state);
    if (!loop) return [];
    const rows = rowsOf(loop, state.base);
    const hidden =
      rows.length > MAX_ROWS ? [paint('dim', `  ${rows.length - MAX_ROWS} earlier rows are in loop-log.md.`)] : [];
    const parts = [
      [paint('bold', summaryLine(loop))],
      [...hidden, ...table(COLUMNS, rows.slice(-MAX_ROWS))],
      table(COMPARISON_COLUMNS, comparisonRows(loop)),
      findingsOf(loop).map(plain),
      variantsOf(loop).flatMap((branch) => [
        `To try ${paint('bold', branch)}:`,
        `  ${paint('cyan', `git switch ${shellWord(branch)} && ${loop.plan.signal.command}`)}`,
      ]),
      [plain(`The log, the notes and each run's output are in .guardkit/runs/${state.id}/`)],
    ];
    return parts.flatMap((lines) => (lines.length > 0 ? ['', ...lines] : []));
  },

  nextCommands(state) {
    const loop = loopStateOf(state);
    if (!loop) return undefined;
    const report = `autobuild report ${shellWord(state.id)}`;
    const resume = resumeCommand(state);
    if (state.outcome === 'max_turns') return [`${resume} ${widerLimit(loop)}`, report];
    if (state.outcome === 'stalled') return [`${resume} --experiment "<idea>"`, report];
    if (state.outcome !== 'done' || loop.best) return undefined;
    const branches = iterationsOf(loop).flatMap(({ branch, dropped }) => (branch && !dropped ? [branch] : []));
    return [...branches.map((branch) => `git merge ${shellWord(branch)}`), report];
  },

  logLine(event, state) {
    // An iteration's own line says it all.
    if (event.type === 'turn.decided' || (event.type === 'item.ended' && event.landed))
      return { level: 'debug', text: paint('dim', `${event.item} ${event.type}`) };
    if (event.type === 'item.planned')
      return { level: 'info', text: `${paint('cyan', event.item.id)}  ${paint('bold', oneLine(event.item.title))}` };
    if (event.type === 'loop.bisected')
      return {
        level: 'info',
        text: plain(`First bad commit: ${event.culprit.commit.slice(0, 10)} ${oneLine(event.culprit.subject)}`),
      };
    const planned =
      event.type === 'loop.iterated' && state.milestones.find((milestone) => milestone.type === 'loop.planned');
    if (!planned) return undefined;
    const { iteration } = event;
    return {
      level: 'info',
      text: `${STATUS_MARKS[iteration.status]} ${plain(describeIteration(planned.plan.signal, iteration))}`,
    };
  },

  waitingFor: ({ outcome, item }) =>
    `${{ approved: 'kept', skipped: 'not kept' }[outcome as string] ?? outcome} · ${plain(oneLine(item.title))}`,
};

function variantsOf(loop: LoopState): string[] {
  return iterationsOf(loop).flatMap(({ branch, status }) => (branch && status === 'keep' ? [branch] : []));
}

function widerLimit({ limits: { maxIterations, maxSeconds = 0 }, iterations }: LoopState): string {
  const usedUp = maxIterations !== undefined && iterations.size >= maxIterations;
  return usedUp ? `--max-iterations ${maxIterations + 5}` : `--max-time ${Math.ceil(maxSeconds / 30)}m`;
}

function table(columns: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const all = [columns, ...rows.map((row) => row.map((cell) => plain(oneLine(cell, MAX_CELL))))];
  const widths = columns.map((_, index) => Math.max(...all.map((row) => row[index]?.length ?? 0)));
  const lines = all.map((row) => `  ${row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join('  ')}`.trimEnd());
  return lines.map((line, index) => (index === 0 ? paint('dim', line) : line));
}
