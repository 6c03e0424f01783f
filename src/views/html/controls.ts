import type { RunState } from '../../model/state.ts';
import { describeStep, stepsByItem } from '../live.ts';
import { type Link, runPath } from './document.ts';
import { type Content, headed, html, lines, point, points, type Section } from './markup.ts';

export function activityList(state: RunState, now: number, most: number): Content {
  return points([...stepsByItem(state)], most, ([item, step]) =>
    point('running', html`${item && item !== state.id && html`<b>${item}</b> `}${describeStep(step, now)}`),
  );
}

export function activitySection(state: RunState, now: number): Section {
  const list = activityList(state, now, 30) || html`<p class="note">Between two steps.</p>`;
  return {
    id: 'activity',
    title: 'Under way',
    body: state.outcome === 'running' && html`<div class="card padded">${list}</div>`,
  };
}

/** The person's notes, and in the dashboard the means to add one. A live update leaves `data-keep` alone. */
export function steeringSection(state: RunState, link: Link | undefined): Section {
  const notes = lines(state.steering.map(({ note }) => note));
  if (!link) return { id: 'steer', title: 'Your notes', body: notes && html`<div class="card padded">${notes}</div>` };
  const running = state.outcome === 'running';
  const path = runPath(state.id);
  const form = html`<form id="steer-form" method="post" action="${link(`${path}/steer`)}">
<label for="note">${running ? "A note for the agents' next prompts" : 'A note for when you resume it'}</label>
<textarea id="note" name="note" rows="3" required data-keep></textarea>
<div class="buttons" id="buttons"><button id="send" class="primary">Send note</button>${running && html`<button id="stop" formaction="${link(`${path}/stop`)}" formnovalidate>Stop run</button>`}</div>
<p id="reply" class="note text" role="status" data-keep></p>
</form>`;
  return {
    id: 'steer',
    title: 'Steer',
    body: html`<div class="card padded" id="steer-card">${form}${headed('Your notes', notes)}</div>`,
  };
}
