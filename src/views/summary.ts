import { succeeded } from '../model/decision.ts';
import { type ItemState, turnsUsed } from '../model/item-state.ts';
import { outcomeOf, type RunState } from '../model/state.ts';
import { count, oneLine } from '../model/text.ts';
import { type Attention, attentionOf } from './attention.ts';
import { gateLines } from './gates.ts';
import { impasseOf } from './impasse.ts';
import { KIND_VIEWS } from './kinds.ts';
import { resultOf } from './result.ts';
import { criteriaOf } from './standing.ts';
import { duration, MARKS, paint, plain, section } from './style.ts';
import { describeCost, markOf, resumeCommand, shellWord } from './words.ts';

const MAX_BLOCKERS = 12;
const MAX_OWNERS = 4;

/** What a person reads when a run ends, and from `status`. */
export function summaryOf(state: RunState): string {
  const view = KIND_VIEWS[state.kind];
  const items = [...state.items.values()];
  const account =
    view.summary?.(state) ??
    (state.kind === 'task' ? items.flatMap((item) => taskAccount(state, item)) : itemRows(state));
  return [
    headline(state),
    ...(state.message && (state.kind !== 'task' || !items.some((item) => impasseOf(state, item)))
      ? [`  ${plain(state.message)}`]
      : []),
    ...account,
    ...(view.closing?.(state) ?? []),
    ...section('Needs your eye', attentionLines(state)),
    ...items.flatMap((item) => impasseLines(state, item)),
    ...section(
      'Next',
      nextCommandsOf(state).map((command) => `  ${paint('cyan', command)}`),
    ),
  ].join('\n');
}

function headline(state: RunState): string {
  const { turns, agentCalls } = resultOf(state);
  const figures = [
    count(turns, 'turn'),
    count(agentCalls, 'agent call'),
    describeCost(state.ledger.run),
    duration(state.workedMs / 1000),
  ];
  return `${markOf(state.outcome)} ${paint('bold', `${state.id} ${state.outcome}`)}  ${paint('dim', figures.join(' · '))}`;
}

function taskAccount(state: RunState, item: ItemState): string[] {
  const criteria = criteriaOf(item).flatMap(({ id, text, status, citations }) => [
    `  ${MARKS[status]} ${paint('bold', id)}  ${plain(oneLine(text))}`,
    ...citations.map(({ kind, ref }) => `      ${paint('dim', `${kind}: ${oneLine(ref)}`)}`),
  ]);
  const ablated = state.outcome === 'unverified';
  // Findings are listed under what blocks the task or needs an eye, except when nothing acted on them.
  const gates = (item.evidence?.gates ?? []).map((gate) => (ablated ? gate : { ...gate, findings: [] }));
  return [
    ...section('Criteria', criteria),
    ...section(ablated ? 'What the gates would have said' : 'Gates', gateLines(gates)),
  ];
}

function itemRows(state: RunState): string[] {
  const items = [...state.items.values()];
  const width = items.reduce((widest, { item }) => Math.max(widest, item.id.length), 0);
  const rows = items.map((item) => {
    const outcome = outcomeOf(state, item);
    const turns = turnsUsed(item);
    const why = !succeeded(outcome) && item.reason && !impasseOf(state, item) ? `: ${oneLine(item.reason)}` : '';
    const how = `${outcome}${turns ? ` in ${count(turns, 'turn')}` : ''}${why}`;
    return `  ${markOf(outcome)} ${paint('bold', item.item.id.padEnd(width))}  ${plain(oneLine(item.item.title, 60))}  ${paint('dim', how)}`;
  });
  return rows.length > 0 ? ['', ...rows] : [];
}

/** What several items have in common is said once. */
function attentionLines(state: RunState): string[] {
  const points = new Map<string, Attention & { owners: string[] }>();
  for (const item of state.items.values()) {
    for (const point of item.outcome === 'skipped' ? [] : attentionOf(item)) {
      const known = points.get(JSON.stringify(point)) ?? { ...point, owners: [] };
      known.owners.push(item.item.id);
      points.set(JSON.stringify(point), known);
    }
  }
  return [...points.values()].flatMap(({ kind, text, answer, owners }) => {
    // A task's unknown gates stand among its gates already.
    if (kind === 'unknown' && state.kind === 'task') return [];
    const owner =
      state.kind === 'task' ? '' : `${owners.length > MAX_OWNERS ? count(owners.length, 'item') : owners.join(', ')}: `;
    return [
      `  ${MARKS[kind === 'unknown' ? 'unknown' : 'question']} ${plain(owner + oneLine(text, 400))}`,
      ...(answer ? [`      ${paint('dim', oneLine(answer, 400))}`] : []),
    ];
  });
}

function impasseLines(state: RunState, item: ItemState): string[] {
  const impasse = impasseOf(state, item);
  if (!impasse) return [];
  const list = (lines: string[]): string[] => lines.map((line) => `  - ${plain(line).replaceAll('\n', '\n    ')}`);
  return [
    ...section(`What blocks ${item.item.id}`, list(impasse.blockers.slice(0, MAX_BLOCKERS))),
    ...section('What was tried', list(impasse.tried)),
    ...section('What to try next', list(impasse.next)),
  ];
}

export function nextCommandsOf(state: RunState): string[] {
  const own = KIND_VIEWS[state.kind].nextCommands?.(state);
  if (own) return own;
  const id = shellWord(state.id);
  if (state.outcome === 'running') return [`autobuild steer ${id} "<note>"`, `autobuild stop ${id}`];
  const base = state.items.get(state.id)?.base ?? state.base;
  const look = [`git diff ${base.slice(0, 10)} ${shellWord(state.branch)}`, `autobuild report ${id}`];
  if (state.outcome === 'unverified') return look;
  if (succeeded(state.outcome)) return [...look, `autobuild complete ${id} --merge`];
  const turns = Math.max(0, ...[...state.items.values()].map(({ item }) => item.limits.maxTurns));
  const more =
    { max_turns: ` --max-turns ${turns + 3}`, budget: ` --budget ${state.settings.budget.runUsd * 2}` }[
      state.outcome as string
    ] ?? '';
  return [resumeCommand(state) + more];
}
