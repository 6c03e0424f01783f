import { bestReading, type Iteration, iterationsOf, type LoopState, type Signal } from '../model/loop.ts';
import { describeComparison, describeGain, describeMetric, describeSignal } from '../model/loop-words.ts';
import { bullets, count, oneLine } from '../model/text.ts';
import { markdownText } from './words.ts';

export const COLUMNS = ['#', 'commit', 'metric', 'Δ', 'review', 'status', 'description'];
export const COMPARISON_COLUMNS = ['candidate', 'branch', 'metric', 'Δ', 'verdict'];
const NONE = '—';

export function summaryLine(loop: LoopState): string {
  const all = iterationsOf(loop);
  const tally = (...statuses: Iteration['status'][]): number =>
    all.filter(({ status }) => statuses.includes(status)).length;
  const { mode, signal } = loop.plan;
  const best =
    mode === 'ab-test'
      ? all.find(({ standing }) => standing === 'winner' || standing === 'tied')?.reading
      : bestReading(loop);
  const figures = {
    Mode: mode,
    Iterations: all.length,
    'Best metric': describeMetric(signal, best?.metric),
    Kept: mode === 'ab-test' ? all.filter(({ dropped }) => !dropped).length : tally('keep'),
    Discarded:
      mode === 'ab-test'
        ? all.filter(({ dropped, status }) => dropped && status !== 'crash').length
        : tally('discard', 'refuted'),
    Crashed: tally('crash'),
  };
  return Object.entries(figures)
    .map(([name, value]) => `${name}: ${value}`)
    .join('  |  ');
}

/** The baseline, then each iteration. */
export function rowsOf(loop: LoopState, base: string): string[][] {
  const { signal } = loop.plan;
  const baseline = ['0', base.slice(0, 7), describeMetric(signal, loop.baseline.metric), NONE, NONE, NONE, 'baseline'];
  return [baseline, ...iterationsOf(loop).map((iteration) => rowOf(signal, iteration))];
}

export function comparisonRows(loop: LoopState): string[][] {
  return iterationsOf(loop).flatMap(({ description, branch = NONE, reading, comparison, standing, status }) =>
    standing
      ? [
          [
            oneLine(description, 40),
            branch,
            describeMetric(loop.plan.signal, reading?.metric),
            comparison ? describeGain(comparison) : NONE,
            status === 'scored' ? standing : status,
          ],
        ]
      : [],
  );
}

/** What the loop found, besides its table. */
export function findingsOf({ plan, total, cause, culprit, reproduced, best }: LoopState): string[] {
  const doubt = culprit?.untested
    ? ` (or one of ${count(culprit.untested, 'commit')} before it that could not be tested)`
    : '';
  const regressionTest = cause && (reproduced ?? best)?.commit;
  return [
    total && `Total gain, measured afresh: ${describeComparison(plan.signal, total)}`,
    cause && `Cause: ${oneLine(cause.description, 400)} (${cause.reason})`,
    culprit && `First bad commit: ${culprit.commit} ${oneLine(culprit.subject)}${doubt}`,
    regressionTest && `Regression test: commit ${regressionTest}`,
  ].filter((line) => typeof line === 'string');
}

/** `loop-log.md`. Until the loop has ended it closes with its table, so that a row can be appended. */
export function loopLog(loop: LoopState, base: string, ending?: string): string {
  const { mode, problem, signal } = loop.plan;
  const facts = {
    Mode: mode,
    Problem: problem,
    Signal: describeSignal(signal),
    Baseline: describeMetric(signal, loop.baseline.metric),
  };
  const heading = bullets(Object.entries(facts).map(([name, text]) => `**${name}**: ${markdownText(text)}`));
  const comparison = comparisonRows(loop);
  const closing =
    ending === undefined
      ? []
      : [
          ...(comparison.length > 0 ? [table(COMPARISON_COLUMNS, comparison)] : []),
          summaryLine(loop),
          ...[ending, ...findingsOf(loop)].filter(Boolean).map(markdownText),
        ];
  return `${['# Loop log', heading, table(COLUMNS, rowsOf(loop, base)), ...closing].join('\n\n')}\n`;
}

export function logRow(signal: Signal, iteration: Iteration): string {
  return `${tableRow(rowOf(signal, iteration))}\n`;
}

/** One iteration's part of `notes.md`. */
export function notesOf({ number, notes }: Iteration): string {
  return notes.length > 0 ? `\n## Iteration ${number}\n\n${bullets(notes.map(markdownText))}\n` : '';
}

function rowOf(signal: Signal, iteration: Iteration): string[] {
  const { number, commit, reading, comparison, review, status, description, reason, minorIssues = [] } = iteration;
  const remarks = [reason, ...minorIssues.map((issue) => `minor: ${issue}`)].filter(Boolean).join(' ');
  return [
    String(number),
    commit?.slice(0, 7) ?? NONE,
    describeMetric(signal, reading?.metric),
    comparison ? describeGain(comparison) : NONE,
    review ?? NONE,
    status,
    oneLine(description, 400) + (remarks && ` — ${oneLine(remarks, 1000)}`),
  ];
}

function table(columns: string[], rows: string[][]): string {
  return [`| ${columns.join(' | ')} |`, `|${' --- |'.repeat(columns.length)}`, ...rows.map(tableRow)].join('\n');
}

function tableRow(cells: string[]): string {
  return `| ${cells.map(markdownText).join(' | ')} |`;
}
