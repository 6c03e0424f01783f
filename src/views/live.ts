import type { ItemState } from '../model/item-state.ts';
import type { ActiveStep, RunState } from '../model/state.ts';
import { count } from '../model/text.ts';
import { KIND_VIEWS } from './kinds.ts';
import { dollars, duration, paint } from './style.ts';
import { describeCost, doing, markOf } from './words.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

/** The part of the terminal that is redrawn: a row for each item, those under way first when not all fit. */
export function liveFrame(state: RunState, now: number, size: { columns: number; rows: number }): string {
  const steps = stepsByItem(state);
  const spinner = paint('cyan', SPINNER[Math.floor(now / 100) % SPINNER.length] ?? '');
  const items = fitting([...state.items.values()], steps, Math.max(size.rows - 6, 3));
  const width = Math.max(...items.map(({ item }) => item.id.length), 0);
  const row = (mark: string, name: string, text: string, format: 'reset' | 'dim'): string =>
    `${mark} ${paint(format, clipped(`${name.padEnd(width)}  ${text}`.trimStart(), size.columns - 3))}`;
  const own = steps.get(undefined);
  const rows = items.map((item) => {
    const step = steps.get(item.item.id);
    if (step) return row(spinner, item.item.id, describeStep(step, now), 'reset');
    return row(
      markOf(item.outcome),
      item.item.id,
      KIND_VIEWS[state.kind].waitingFor?.(item, state) ?? item.outcome,
      'dim',
    );
  });
  const hidden = state.items.size - items.length;
  const footer = [
    duration((state.workedMs + now - state.updatedAt) / 1000),
    count(state.ledger.run.calls, 'agent call'),
    `${describeCost(state.ledger.run)} (budget ${dollars(state.settings.budget.runUsd)})`,
    ...(hidden > 0 ? [`${hidden} more not shown`] : []),
  ];
  return [
    '',
    ...(own ? [row(spinner, '', describeStep(own, now), 'reset')] : []),
    ...rows,
    paint('dim', clipped(footer.join(' · '), size.columns - 1)),
  ].join('\n');
}

export function describeStep(step: ActiveStep, now: number): string {
  const waiting =
    step.waitingUntil && step.waitingUntil > now
      ? `rate limited, going on in ${duration((step.waitingUntil - now) / 1000)}`
      : undefined;
  return [
    step.turn && `turn ${step.turn}`,
    doing(step),
    duration((now - step.startedAt) / 1000),
    waiting ?? step.activity,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** An item's most telling step. The base is measured beside the others. */
export function stepsByItem(state: RunState): Map<string | undefined, ActiveStep> {
  const steps = new Map<string | undefined, ActiveStep>();
  for (const step of state.active.values()) {
    if (step.step !== 'measureBase' || !steps.has(step.item)) steps.set(step.item, step);
  }
  return steps;
}

function fitting(items: ItemState[], steps: Map<string | undefined, ActiveStep>, room: number): ItemState[] {
  if (items.length <= room) return items;
  const rank = ({ item, outcome }: ItemState): number =>
    steps.has(item.id) ? 0 : outcome === 'running' ? 1 : outcome === 'pending' ? 2 : 3;
  return items.toSorted((one, other) => rank(one) - rank(other)).slice(0, room);
}

function clipped(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, Math.max(width - 1, 0))}…` : text;
}
