import type { RunState } from '../../model/state.ts';
import { buildSections } from './build.ts';
import { changesSection, locatorOf } from './changes.ts';
import { activitySection, steeringSection } from './controls.ts';
import { documentOf, type Link } from './document.ts';
import { criteriaList, gateList, turnList } from './evidence.ts';
import { blockersSection, concernsSection, heading, nextSection } from './first-screen.ts';
import { itemRow, rowList } from './items.ts';
import { type Content, html, note, type Section, section } from './markup.ts';
import type { Material, Sources } from './material.ts';
import { spendingSection } from './spending.ts';

/** A run as one page: the report, or with `link` the dashboard's view of it. */
export async function runPage(state: RunState, { change, blobs }: Material, now: number, link?: Link): Promise<string> {
  const [before, after] = await ownSections(state, { blobs, locate: locatorOf(change) }, now);
  const sections = [...before, changesSection(state, change), ...after, spendingSection(state)].filter(
    ({ body }) => body,
  );
  const first = [activitySection(state, now), blockersSection(state), concernsSection(state, change)];
  const controlled = link && state.outcome === 'running';
  const beside = [...(controlled ? [] : [nextSection(state)]), steeringSection(state, link)];
  const main = html`${heading(state, change, now)}
<div class="first" id="first"><div id="findings">${first.map(section)}</div><div id="actions">${beside.map(section)}</div></div>
${sections.map(section)}`;
  const navigation = html`<nav aria-label="Sections">${link && html`<a href="${link('/')}">← All runs</a>`}${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>`;
  return documentOf({ title: `${state.id} ${state.outcome}`, navigation, main }, link);
}

/** What a kind of run shows before its diff, and after. The chart library is loaded only for those that need it. */
async function ownSections(state: RunState, sources: Sources, now: number): Promise<[Section[], Section[]]> {
  if (state.kind === 'task' || state.kind === 'plan') return taskSections(state, sources);
  if (state.kind === 'loop') return [(await import('./loop.ts')).loopSections(state, sources), []];
  const timeline = (await import('./timeline.ts')).timelineSection(state, now);
  if (state.kind === 'build') return [[...buildSections(state, sources), timeline], []];
  const rows = [...state.items.values()].map((item) => itemRow(state, item, sources));
  return [[timeline, { id: 'items', title: 'Tasks', body: rowList(rows) }], []];
}

function taskSections(state: RunState, sources: Sources): [Section[], Section[]] {
  const [item] = state.items.values();
  if (!item) return [[], []];
  const card = (content: Content): Content => content && html`<div class="card padded">${content}</div>`;
  const checked = item.evidence && html`On a clean checkout of <code>${item.evidence.commit.slice(0, 7)}</code>`;
  return [
    [
      { id: 'criteria', title: 'Criteria', body: card(criteriaList(item, sources)) },
      { id: 'gates', title: 'Gates', aside: checked, body: card(gateList(item, sources)) },
    ],
    [
      { id: 'plan', title: 'Plan', body: card(note(item.design?.plan)) },
      { id: 'turns', title: 'Turns', body: card(turnList(item)) },
    ],
  ];
}
