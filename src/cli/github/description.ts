import { type ItemState, turnsUsed } from '../../model/item-state.ts';
import { loopStateOf } from '../../model/loop.ts';
import { someOf } from '../../model/names.ts';
import { headOf, outcomeOf, type RunState } from '../../model/state.ts';
import { count } from '../../model/text.ts';
import { CONCERN_NAMES, concernsOf, keptItems } from '../../views/concerns.ts';
import { impasseOf } from '../../views/impasse.ts';
import { COLUMNS, findingsOf, rowsOf } from '../../views/loop-log.ts';
import { criteriaOf, OUTCOME_NAMES, standingOf } from '../../views/standing.ts';
import { describeCost, statusOf } from '../../views/words.ts';
import { issueAddressOf } from './issue-address.ts';
import { gateTable, githubText, SIGNS, within } from './markdown.ts';

/** GitHub takes 65,536 characters. The rest is left for what the person adds. */
const MAX_BYTES = 55_000;
const MAX_CONCERNS = 40;
const [BEGIN, END] = ['<!-- autobuild evidence -->', '<!-- end of autobuild evidence -->'];

export interface Circumstances {
  /** The commit that is pushed. */
  tip: string;
  unseen: string[];
  redact(text: string): string;
}

type Text = (text: string) => string;

/** A run's evidence as a pull request's body. What matters most comes first, because the end may be cut. */
export function descriptionOf(state: RunState, { tip, unseen, redact }: Circumstances): string {
  const text: Text = (words) => githubText(redact(words));
  const { outcome, ledger } = state;
  const checked = headOf(state);
  const issue = state.kind === 'task' && issueAddressOf(state.command[1] ?? '');
  const concerns = concernsOf(state, unseen).filter(({ kind }) => kind !== 'warning');
  const lines = [
    `${SIGNS[statusOf(outcome)]} **${OUTCOME_NAMES[outcome]}.** ${text(standingOf(state))}`,
    ...(tip === checked ? [] : ['', `⚠️ The evidence is for ${checked}. The branch has changed since, unchecked.`]),
    ...(issue ? ['', `${outcome === 'approved' ? 'Closes' : 'For'} ${issue.url}`] : []),
    ...part('What blocks it', blockerLines(state, text)),
    ...part('Needs your eye', [
      ...concerns
        .slice(0, MAX_CONCERNS)
        .flatMap(({ kind, items, answer, text: words }) => [
          `- **${CONCERN_NAMES[kind]}.** ${text(words)}${items.length > 0 ? ` (${text(someOf(items, 4))})` : ''}`,
          ...(answer ? [`  - ${text(answer)}`] : []),
        ]),
      ...(concerns.length > MAX_CONCERNS ? [`- ${concerns.length - MAX_CONCERNS} more are in the report.`] : []),
    ]),
    ...evidenceLines(state, text),
  ];
  const footer = `${count(ledger.run.calls, 'agent call')}, ${describeCost(ledger.run)}. autobuild ran the gates itself, on a clean checkout. \`autobuild report\` has more.`;
  return [BEGIN, within(MAX_BYTES, lines), `<sub>${footer}</sub>`, END].join('\n\n');
}

/** Whatever the person wrote around the evidence stays. */
export function withDescription(body: string, description: string): string {
  const [start, end] = [body.indexOf(BEGIN), body.lastIndexOf(END)];
  if (start < 0 || end < start) return `${body}\n\n${description}`.trimStart();
  return body.slice(0, start) + description + body.slice(end + END.length);
}

function part(heading: string, lines: string[], depth = 2): string[] {
  return lines.length > 0 ? ['', `${'#'.repeat(depth)} ${heading}`, '', ...lines] : [];
}

function blockerLines(state: RunState, text: Text): string[] {
  return [...state.items.values()].flatMap((item) =>
    (impasseOf(state, item)?.blockers ?? []).slice(0, 5).map((blocker) => `- ${text(`${item.item.id}: ${blocker}`)}`),
  );
}

function evidenceLines(state: RunState, text: Text): string[] {
  const loop = loopStateOf(state);
  if (loop) {
    const row = (cells: string[]): string => `| ${cells.map(text).join(' | ')} |`;
    const table = [row(COLUMNS), `|${' --- |'.repeat(COLUMNS.length)}`, ...rowsOf(loop, state.base).map(row)];
    return [
      ...part(
        'Found',
        findingsOf(loop).map((line) => `- ${text(line)}`),
      ),
      ...part('Iterations', table),
    ];
  }
  if (state.kind === 'task') {
    return keptItems(state).flatMap((item) => [
      ...part('Criteria', criteriaLines(item, text)),
      ...part('Gates', gateTable(item.evidence?.gates ?? [], text)),
    ]);
  }
  return [...state.items.values()].flatMap((item) => {
    const outcome = outcomeOf(state, item);
    const gates = (item.evidence?.gates ?? []).map(({ name, status }) => `${SIGNS[status]} ${text(name)}`);
    const account = `${OUTCOME_NAMES[outcome]}, after ${count(turnsUsed(item), 'turn')}. ${gates.join(' · ')}`;
    const heading = `${SIGNS[statusOf(outcome)]} ${text(`${item.item.id}: ${item.item.title}`)}`;
    return part(heading, [account, '', ...criteriaLines(item, text)], 3);
  });
}

function criteriaLines(item: ItemState, text: Text): string[] {
  return criteriaOf(item).flatMap(({ id, status, citations, reason, text: words }) => [
    `- ${SIGNS[status]} **${text(id)}** ${text(words)}`,
    ...citations.slice(0, 4).map(({ kind, ref }) => `  - ${kind}: ${text(ref)}`),
    ...(reason ? [`  - ${text(reason)}`] : []),
  ]);
}
