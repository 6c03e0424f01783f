import type { RunState } from '../../model/state.ts';
import { count, oneLine } from '../../model/text.ts';
import type { Overview } from '../../runs/overview.ts';
import type { RunResult } from '../result.ts';
import { OUTCOME_NAMES } from '../standing.ts';
import { dollars } from '../style.ts';
import { describeCost } from '../words.ts';
import { activityList } from './controls.ts';
import { documentOf, type Link, runPath } from './document.ts';
import { type Content, command, type Html, html, mark, moment, note, section } from './markup.ts';
import { toneOf } from './outcome.ts';

const PAGE_SIZE = 100;

export interface Listing {
  /** The repository's name. */
  name: string;
  running: RunState[];
  /** The newest first. */
  ended: Overview<RunResult>[];
  /** From 1. */
  page: number;
}

export function listPage({ name, running, ended, page }: Listing, now: number, link: Link): string {
  const shown = ended.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((overview) => endedRow(overview, link));
  const turn = (to: number, text: string): Html => html`<a href="${link('/', { page: String(to) })}">${text}</a>`;
  const pages = [
    page > 1 && turn(page - 1, 'Newer runs'),
    page * PAGE_SIZE < ended.length && turn(page + 1, 'Older runs'),
  ];
  const rows = (content: Html[]): Content => content.length > 0 && html`<div class="card rows">${content}</div>`;
  const none = html`<div class="card padded commands">${note('No runs yet. One that you start appears here at once.')}${command('autobuild task "<what to build>"')}</div>`;
  const main = html`<header class="heading" id="heading"><p class="eyebrow">Runs of</p><h1>${name}</h1></header>
${running.length + ended.length === 0 && none}
${section({ id: 'running', title: 'Running', body: rows(running.map((state) => runningRow(state, now, link))) })}
${section({ id: 'ended', title: 'Ended', aside: count(ended.length, 'run'), body: ended.length > 0 && [rows(shown), html`<p class="buttons">${pages}</p>`] })}`;
  return documentOf({ title: name, main }, link);
}

function runningRow(state: RunState, now: number, link: Link): Html {
  const { id, kind, title, ledger } = state;
  return html`<div id="run-${id}"><a class="row" href="${link(runPath(id))}">${nameOf(id, title)}<span class="facts">${kind} · ${describeCost(ledger.run)}</span></a>
<div class="activity">${activityList(state, now, 4)}</div></div>`;
}

function endedRow(overview: Overview<RunResult>, link: Link): Html {
  const { id, updatedAt } = overview;
  if (!('view' in overview))
    return html`<div class="row" id="run-${id}">${mark('fail')}<span class="grow"><b>${id}</b> ${overview.problem}</span></div>`;
  const { kind, title, outcome, costUsd } = overview.view;
  const facts = [OUTCOME_NAMES[outcome], kind, costUsd !== null && dollars(costUsd)].filter(Boolean).join(' · ');
  return html`<a class="row" id="run-${id}" href="${link(runPath(id))}">${mark(toneOf(outcome))}${nameOf(id, title)}<span class="facts">${facts} · ${moment(updatedAt)}</span></a>`;
}

function nameOf(id: string, title: string): Html {
  return html`<span class="grow"><b>${id}</b> ${oneLine(title)}</span>`;
}

export function problemPage(message: string, link: Link): string {
  const main = html`<header class="heading" id="heading"><h1>This cannot be shown</h1>${note(message)}<p><a href="${link('/')}">All runs</a></p></header>`;
  return documentOf({ title: 'Not shown', main }, link);
}
