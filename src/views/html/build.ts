import { type FlowResult, trialPassed } from '../../model/build.ts';
import { type BuildState, buildStateOf, type SprintState } from '../../model/build-state.ts';
import { trialProblems } from '../../model/build-text.ts';
import type { RunState } from '../../model/state.ts';
import { count } from '../../model/text.ts';
import { looksOf } from '../looks.ts';
import { itemRow, type Row, rowList } from './items.ts';
import {
  type Content,
  type Html,
  headed,
  html,
  leftOut,
  lines,
  mark,
  note,
  point,
  points,
  rendered,
  type Section,
} from './markup.ts';
import type { Sources } from './material.ts';

export const MAX_LOOKS = 8;
const MAX_SPRINTS = 40;
const MAX_ROUNDS = 8;
const MAX_FLOWS = 30;

export function buildSections(state: RunState, sources: Sources): Section[] {
  const build = buildStateOf(state);
  const rows = [...state.items.values()].map((item): Row => {
    const row = itemRow(state, item, sources);
    const flows = build.sprints.get(item.item.id)?.evaluations.at(-1)?.flows ?? [];
    return { ...row, details: () => [row.details(), headed('Flows', points(flows, MAX_FLOWS, flowOf))] };
  });
  return [
    screensSection(state, sources),
    scoresSection(build),
    { id: 'items', title: 'Sprints', body: rows.length > 0 && [rowList(rows), smokeOf(build)] },
  ];
}

function screensSection(state: RunState, { blobs }: Sources): Section {
  const looks = looksOf(state);
  const shown = looks.slice(0, MAX_LOOKS).map(({ sprint, turn, screenshots, consoleErrors, accessibility }, index) => {
    const figures = screenshots.map(({ width, image }) => {
      const source = blobs.get(image);
      return (
        source &&
        html`<figure><img src="${jpeg(source)}" alt="The app after ${sprint}, ${width} pixels wide"><figcaption>${width} px</figcaption></figure>`
      );
    });
    const facts = [
      `turn ${turn}`,
      count(consoleErrors.length, 'console error'),
      count(accessibility.length, 'accessibility finding'),
    ];
    return html`<details id="look-${sprint}" ${index === 0 && 'open'}><summary class="row"><b class="grow">${sprint}</b><span class="facts">${facts.join(' · ')}</span></summary>
<div class="details"><div class="screens">${figures}</div>${headed('Console errors', lines(consoleErrors))}${headed('Accessibility', lines(accessibility))}</div></details>`;
  });
  const body = shown.length > 0 && [html`<div class="card rows">${shown}</div>`, leftOut(looks.length - MAX_LOOKS)];
  return { id: 'screens', title: 'Screenshots', aside: "The app's first page", body };
}

function scoresSection({ sprints }: BuildState): Section {
  const tables = [...sprints].flatMap(([id, sprint]) => scoreTable(id, sprint) || []);
  return {
    id: 'scores',
    title: 'Scores',
    aside: 'Of 10. A failed flow fails a turn, whatever its scores.',
    body: tables.length > 0 && [
      html`<div class="scores">${tables.slice(0, MAX_SPRINTS)}</div>`,
      leftOut(tables.length - MAX_SPRINTS),
    ],
  };
}

const SCORE_NAMES: Record<string, string> = {
  API: 'API',
  DI: 'Data integrity',
  CQ: 'Code quality',
  FC: 'Completeness',
  DQ: 'Design',
  OG: 'Originality',
  CR: 'Craft',
  UX: 'Usability',
};

function scoreTable(id: string, { evaluations }: SprintState): Html | false {
  const rounds = evaluations.filter(({ scores }) => scores.length > 0).slice(-MAX_ROUNDS);
  const last = rounds.at(-1);
  if (!last) return false;
  const rows = last.scores.map(({ name, pass }) => {
    const values = rounds.map(({ scores }) => scores.find((score) => score.name === name)?.value ?? 0);
    const cells = values.map(
      (value) => html`<td>${value < pass ? html`<strong class="removed">${value}</strong>` : value}</td>`,
    );
    return html`<tr><th scope="row">${SCORE_NAMES[name] ?? name} <small>needs ${pass}</small></th>${cells}</tr>`;
  });
  return html`<div class="card"><table class="numbers">
<thead><tr><th scope="col"><b>${id}</b>, by turn</th>${rounds.map(({ turn }) => html`<th scope="col">${turn}</th>`)}</tr></thead>
<tbody>${rows}<tr><th scope="row">Result</th>${rounds.map(({ passed }) => html`<td>${mark(passed ? 'pass' : 'fail')}</td>`)}</tr></tbody>
</table></div>`;
}

function flowOf({ flow, status, message }: FlowResult): Html {
  const tone = status === 'passed' ? 'pass' : status === 'failed' ? 'fail' : 'unknown';
  const text = html`<b>${flow.criterion}</b> ${status}${flow.persistent && ', with a reload and a restart'}`;
  return point(tone, text, note(message), html`<code class="output">${flow.act}\n${flow.check}</code>`);
}

function smokeOf({ smokes }: BuildState): Content {
  const last = smokes.at(-1)?.trial;
  if (!last) return false;
  const text = html`<b>Integration smoke</b> with ${count(last.flows.length, 'flow')}`;
  return html`<ul class="card padded points">${point(trialPassed(last) ? 'pass' : 'fail', text, lines(trialProblems(last)))}</ul>`;
}

/** An image is longer than any text may be. Nothing but base64 gets through. */
function jpeg(base64: string): Html {
  return rendered(`data:image/jpeg;base64,${base64.replace(/[^\w+/=]/g, '')}`);
}
