import { html as escaping, raw } from 'hono/html';
import type { HtmlEscapedString } from 'hono/utils/html';
import type { GateStatus } from '../../model/evidence.ts';
import { abridge } from '../../model/text.ts';
import { plain } from '../style.ts';

export type Html = HtmlEscapedString;
export type Content = Html | string | number | false | undefined | Content[];
export type Tone = GateStatus | 'running';

const MAX_TEXT = 4000;
const TONE_NAMES: Record<Tone, string> = {
  pass: 'Passed',
  fail: 'Failed',
  question: 'Needs a look',
  unknown: 'No result',
  running: 'Running',
};

/** The one way to make markup. A string that is put into it stays text, and is of bounded length. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  return escaping(strings, ...values.map(tamed)) as Html;
}

/** For what a library has rendered, and escaped. */
export const rendered: (markup: string) => Html = raw;

export function mark(tone: Tone): Html {
  return html`<span class="mark ${tone}" role="img" aria-label="${TONE_NAMES[tone]}"></span>`;
}

/** A mark, a line of text, and what belongs under it. */
export function point(tone: Tone, text: Content, ...below: Content[]): Html {
  return html`<li>${mark(tone)}<div><p class="text">${text}</p>${below}</div></li>`;
}

export function points<Entry>(entries: Entry[], most: number, render: (entry: Entry) => Html): Html | false {
  if (entries.length === 0) return false;
  return html`<ul class="points">${entries.slice(0, most).map(render)}</ul>${leftOut(entries.length - most)}`;
}

export function lines(texts: string[], most = 20): Html | false {
  if (texts.length === 0) return false;
  const shown = texts.slice(0, most).map((text) => html`<li class="text">${text}</li>`);
  return html`<ul class="lines">${shown}</ul>${leftOut(texts.length - most)}`;
}

export function note(text: string | false | undefined): Content {
  return text && html`<p class="note text">${text}</p>`;
}

export function leftOut(amount: number): Content {
  return amount > 0 && note(`${amount} more ${amount === 1 ? 'is' : 'are'} not shown.`);
}

export function command(text: string): Html {
  // A line must not break inside a flag.
  const words = text.split(/(\s+)/).map((word, index) => (index % 2 ? word : html`<span>${word}</span>`));
  return html`<code class="command">${words}</code>`;
}

export function headed(heading: string, content: Content): Content {
  return content && html`<h3>${heading}</h3>${content}`;
}

/** A part of a page, which its navigation links to. */
export interface Section {
  id: string;
  title: string;
  /** Stands beside the title. */
  aside?: Content;
  /** With none, the section is left out. */
  body: Content;
}

export function section({ id, title, aside, body }: Section): Content {
  const heading = html`<h2 id="${id}-title">${title}</h2>${aside && html`<p class="note">${aside}</p>`}`;
  return body && html`<section id="${id}" aria-labelledby="${id}-title"><header>${heading}</header>${body}</section>`;
}

export function moment(at: number): Html {
  const date = new Date(at);
  return html`<time datetime="${date.toISOString()}">${MOMENT.format(date)}</time>`;
}

const MOMENT = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

function tamed(value: Content): Content {
  if (Array.isArray(value)) return value.map(tamed);
  return typeof value === 'string' ? plain(abridge(value, MAX_TEXT)) : value;
}
