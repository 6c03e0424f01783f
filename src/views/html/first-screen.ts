import { lastDecision, turnsUsed } from '../../model/item-state.ts';
import { someOf } from '../../model/names.ts';
import { headOf, type RunState } from '../../model/state.ts';
import { count } from '../../model/text.ts';
import { runCommands } from '../build-view.ts';
import { CONCERN_NAMES, type Concern, concernsOf } from '../concerns.ts';
import { impasseOf } from '../impasse.ts';
import { standingOf } from '../standing.ts';
import { duration } from '../style.ts';
import { nextCommandsOf } from '../summary.ts';
import { describeCost } from '../words.ts';
import { lineCounts } from './changes.ts';
import type { Section } from './markup.ts';
import { type Content, command, type Html, headed, html, lines, moment, note, point, points } from './markup.ts';
import type { Change } from './material.ts';
import { outcomeBadge } from './outcome.ts';

const FIRST_CONCERNS = 5;
const MAX_CONCERNS = 200;
const MAX_IMPASSES = 5;

export function heading(state: RunState, change: Change, now: number): Html {
  const { id, kind, title, outcome, message, branch, target } = state;
  const explained = kind === 'task' && [...state.items.values()].some((item) => impasseOf(state, item));
  const quoted = [...state.items.values()].some((item) => lastDecision(item)?.verdict?.summary === message);
  // A plan has no branch.
  const place = html`<p class="note"><code>${branch}</code> at <code>${headOf(state).slice(0, 7)}</code>, from ${target && html`<code>${target}</code> at `}<code>${state.base.slice(0, 7)}</code></p>`;
  return html`<header class="heading" id="heading">
<p class="eyebrow"><span class="kind">${kind}</span> <code>${id}</code> ${moment(state.startedAt)}</p>
<h1>${title}</h1>
<p class="standing">${outcomeBadge(outcome)} <span>${standingOf(state)}</span></p>
${note(!explained && message && `${quoted ? 'The coach: ' : ''}${message}`)}
${kind !== 'plan' && place}
${figures(state, change, now)}
</header>`;
}

function figures(state: RunState, { files }: Change, now: number): Html {
  const items = [...state.items.values()];
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  const tests = state.kind === 'task' && items[0]?.evidence?.tests;
  const worked = state.workedMs + (state.outcome === 'running' ? now - state.updatedAt : 0);
  const [cost, unknown] = describeCost(state.ledger.run).replace('cost unknown', 'unknown').split(' plus ');
  const all: Record<string, Content> = {
    Change:
      files.length > 0 &&
      html`${lineCounts(total('added'), total('removed'))} <small>${count(files.length, 'file')}</small>`,
    Tests:
      tests &&
      html`${tests.passed} passed ${tests.failed > 0 && html`<small class="removed">${tests.failed} failed</small>`}`,
    Turns: String(items.reduce((sum, item) => sum + turnsUsed(item), 0)),
    Cost: html`${cost} <small>${unknown ? `plus ${unknown}` : count(state.ledger.run.calls, 'call')}</small>`,
    Time: duration(worked / 1000),
  };
  const shown = Object.entries(all).map(([name, value]) => value && html`<div><dt>${name}</dt><dd>${value}</dd></div>`);
  return html`<dl class="figures">${shown}</dl>`;
}

export function blockersSection(state: RunState): Section {
  const stuck = [...state.items.values()].flatMap((item) => {
    const impasse = impasseOf(state, item);
    return impasse ? [{ ...impasse, ...item.item }] : [];
  });
  const advice = [...new Set(stuck.slice(0, MAX_IMPASSES).flatMap(({ next }) => next))];
  const list = points(stuck, MAX_IMPASSES, ({ id, title, blockers: [first = '', ...rest] }) =>
    state.kind === 'task'
      ? point('fail', first, lines(rest, 8))
      : point('fail', html`<b>${id}</b> ${title}`, lines([first, ...rest], 5)),
  );
  return {
    id: 'blockers',
    title: 'What blocks it',
    body: list && html`<div class="card padded">${list}${headed('What to try', lines(advice))}</div>`,
  };
}

export function concernsSection(state: RunState, { unseen }: Change): Section {
  const all = concernsOf(state, unseen);
  const rest = all.slice(FIRST_CONCERNS);
  const more = html`<details class="more"><summary>${rest.length} more</summary>${points(rest, MAX_CONCERNS, concern)}</details>`;
  const checked = state.outcome === 'approved' || state.outcome === 'done';
  const body =
    all.length > 0
      ? html`${points(all.slice(0, FIRST_CONCERNS), FIRST_CONCERNS, concern)}${rest.length > 0 && more}`
      : checked && note('Nothing. No gate had a question or went without a result, and nothing was assumed.');
  return {
    id: 'eye',
    title: 'Needs your eye',
    aside: all.length > 0 && count(all.length, 'point'),
    body: body && html`<div class="card padded">${body}</div>`,
  };
}

function concern({ kind, text, answer, items }: Concern): Html {
  const owners = items.length > 0 && html` <span class="owners">${someOf(items, 4)}</span>`;
  const tone = kind === 'unknown' ? 'unknown' : 'question';
  const unanswered = kind === 'question' && 'The coach has not answered it.';
  return point(tone, html`<b>${CONCERN_NAMES[kind]}.</b> ${text}${owners}`, note(answer ?? unanswered));
}

export function nextSection(state: RunState): Section {
  const commands = nextCommandsOf(state)
    .filter((line) => !line.startsWith('autobuild report '))
    .flatMap((line) => (line.endsWith(' --merge') ? [line, line.replace(/--merge$/, '--pr')] : [line]));
  const running = runCommands(state);
  const parts = [commands.map(command), running.length > 0 && headed('How to run it', running.map(command))];
  const any = commands.length + running.length > 0;
  return { id: 'next', title: 'Next', body: any && html`<div class="card padded commands">${parts}</div>` };
}
