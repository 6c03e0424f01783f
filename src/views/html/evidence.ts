import { complaintsOf } from '../../model/decision.ts';
import type { ItemState, TurnState } from '../../model/item-state.ts';
import type { Play } from '../../model/steps.ts';
import type { Citation } from '../../model/verdict.ts';
import { criteriaOf } from '../standing.ts';
import { type Content, type Html, html, leftOut, lines, mark, note, point, points, type Tone } from './markup.ts';
import type { Sources } from './material.ts';

const MAX_CRITERIA = 200;
const MAX_CITATIONS = 8;
const MAX_FINDINGS = 10;
const MAX_TURNS = 20;

const PLAY_ENDINGS: Record<Play['status'], string> = {
  done: 'said done',
  blocked: 'said blocked',
  cut_short: 'was cut short',
  broken: 'broke off',
};
const DECISIONS: Record<NonNullable<TurnState['decision']>['kind'], [Tone, string]> = {
  approved: ['pass', 'approved'],
  feedback: ['fail', 'sent back'],
  blocked: ['fail', 'blocked'],
  error: ['fail', 'error'],
  skipped: ['unknown', 'set aside'],
  unverified: ['question', 'unverified'],
};

export function criteriaList(item: ItemState, sources: Sources): Content {
  return points(criteriaOf(item), MAX_CRITERIA, ({ id, text, status, citations, reason }) => {
    const cited = citations.slice(0, MAX_CITATIONS).map((citation) => citationOf(citation, sources));
    return point(
      status,
      html`<b class="id">${id}</b> ${text}`,
      cited.length > 0 && html`<ul class="citations">${cited}</ul>`,
      note(status === 'unknown' ? 'Not reviewed.' : reason),
    );
  });
}

function citationOf({ kind, ref }: Citation, sources: Sources): Html {
  const place = kind === 'file' && sources.locate(ref);
  return html`<li><span>${kind}</span>${place ? html`<a href="${place}">${ref}</a>` : ref}</li>`;
}

export function gateList({ evidence }: ItemState, { blobs }: Sources): Content {
  const rows = (evidence?.gates ?? []).map(
    ({ name, status, message, findings = [], total = findings.length, output }) => {
      const found = findings.slice(0, MAX_FINDINGS).map(({ text }) => text);
      const printed = output && blobs.get(output);
      const below = [
        lines(found),
        leftOut(total - found.length),
        printed &&
          html`<details class="more"><summary>What it printed</summary><code class="output">${printed}</code></details>`,
      ];
      return html`<li>${mark(status)}<b>${name}</b><div><p class="text">${message}</p>${below}</div></li>`;
    },
  );
  return rows.length > 0 && html`<ul class="points gates">${rows}</ul>`;
}

/** Of a long history, the latest turns. */
export function turnList({ turns }: ItemState): Content {
  const earlier = turns.length - MAX_TURNS;
  return (
    turns.length > 0 && [
      note(earlier > 0 && `${earlier} earlier turns are not shown.`),
      points(turns.slice(-MAX_TURNS), MAX_TURNS, turnOf),
    ]
  );
}

function turnOf({ number, plays, evidence, decision }: TurnState): Html {
  const [tone, word] = decision ? DECISIONS[decision.kind] : (['unknown', 'not finished'] as const);
  const { scores = [], issues = [] } = decision?.verdict ?? {};
  const failed = (evidence?.gates ?? []).filter(({ status }) => status === 'fail').map(({ name }) => name);
  const played = plays.map(({ status, summary }, index) =>
    entry(
      index === 0 ? 'Player' : `Fix ${index}`,
      html`${PLAY_ENDINGS[status]}${summary && html`: <q>${summary}</q>`}`,
    ),
  );
  const complaints = complaintsOf(decision?.feedback);
  const minor = issues.filter(({ severity }) => severity === 'minor').map(({ message }) => message);
  const account = [
    played,
    entry('Gates', evidence && (failed.length > 0 ? `${failed.join(', ')} failed` : 'none failed')),
    entry('Coach', decision?.verdict?.summary),
    entry('Scores', scores.map(({ name, value }) => `${name} ${value}`).join(' · ')),
    entry('Feedback', lines(complaints)),
    entry('Decision', complaints.length === 0 && decision?.summary !== decision?.verdict?.summary && decision?.summary),
    entry('Minor', lines(minor)),
  ];
  return point(tone, html`<b>Turn ${number}</b> ${word}`, html`<dl class="account">${account}</dl>`);
}

export function entry(name: string, value: Content): Content {
  return value && html`<dt>${name}</dt><dd class="text">${value}</dd>`;
}
