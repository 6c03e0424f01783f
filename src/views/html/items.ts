import { type ItemState, turnsUsed } from '../../model/item-state.ts';
import { outcomeOf, type RunState } from '../../model/state.ts';
import { count, oneLine } from '../../model/text.ts';
import { KIND_VIEWS } from '../kinds.ts';
import { OUTCOME_NAMES } from '../standing.ts';
import { describeCost } from '../words.ts';
import { criteriaList, gateList, turnList } from './evidence.ts';
import { type Content, command, type Html, headed, html, mark, note, type Tone } from './markup.ts';
import type { Sources } from './material.ts';
import { toneOf } from './outcome.ts';

const MAX_ROWS = 1000;
const DETAIL_CHARACTERS = 1_000_000;
const WORTH: Record<Tone, number> = { fail: 0, running: 1, question: 2, pass: 3, unknown: 4 };

/** One line of a list of items, which opens. */
export interface Row {
  /** Keeps it open while a live page changes around it. */
  anchor: string;
  tone: Tone;
  name: string;
  title: string;
  facts: Content;
  details(): Content;
}

/** In order. When not all fit, those that went wrong are the last to lose their details and their place. */
export function rowList(rows: Row[]): Content {
  const shown = new Map<Row, Html>();
  let room = DETAIL_CHARACTERS;
  let bare = 0;
  for (const row of rows.toSorted((one, other) => WORTH[one.tone] - WORTH[other.tone]).slice(0, MAX_ROWS)) {
    if (room <= 0) bare++;
    const markup = rowOf(row, room > 0 && html`${row.details()}`);
    room -= markup.length;
    shown.set(row, markup);
  }
  const cuts = [
    bare > 0 && `The details of ${bare} are left out.`,
    rows.length > MAX_ROWS && `${rows.length - MAX_ROWS} more are not shown.`,
  ].filter(Boolean);
  const list = html`<div class="card rows">${rows.map((row) => shown.get(row))}</div>`;
  return rows.length > 0 && [list, note(cuts.length > 0 && `${cuts.join(' ')} The run's journal has them all.`)];
}

function rowOf({ anchor, tone, name, title, facts }: Row, details: Html | false): Html {
  const row = html`${mark(tone)}<span class="grow"><b>${name}</b> ${oneLine(title)}</span><span class="facts">${facts}</span>`;
  if (!details || details.length === 0) return html`<div class="row" id="${anchor}">${row}</div>`;
  return html`<details id="${anchor}"><summary class="row">${row}</summary><div class="details">${details}</div></details>`;
}

export function itemRow(state: RunState, item: ItemState, sources: Sources): Row {
  const { id, title } = item.item;
  const outcome = outcomeOf(state, item);
  const turns = turnsUsed(item);
  const spending = state.ledger.items.get(id);
  const waits =
    state.outcome === 'running' && outcome === 'pending' && KIND_VIEWS[state.kind].waitingFor?.(item, state);
  const facts = [
    waits || OUTCOME_NAMES[outcome],
    turns > 0 && count(turns, 'turn'),
    spending && describeCost(spending),
  ];
  return {
    ...{ anchor: `item-${id}`, tone: toneOf(outcome), name: id, title },
    facts: facts.filter(Boolean).join(' · '),
    details: () => itemDetails(item, sources),
  };
}

export function itemDetails(item: ItemState, sources: Sources): Content {
  const { base, commit, reason, design } = item;
  const { dependencies = [] } = item.item;
  const own = base && commit && base !== commit && command(`git diff ${base.slice(0, 10)} ${commit.slice(0, 10)}`);
  return [
    note(reason),
    note(dependencies.length > 0 && `It builds on ${dependencies.join(', ')}.`),
    headed('Criteria', criteriaList(item, sources)),
    headed('Gates', gateList(item, sources)),
    headed('Plan', note(design?.plan)),
    headed('Turns', turnList(item)),
    headed('Its own change', own),
  ];
}
