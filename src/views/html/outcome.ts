import type { Outcome } from '../../model/decision.ts';
import { OUTCOME_NAMES } from '../standing.ts';
import { statusOf } from '../words.ts';
import { type Html, html, type Tone } from './markup.ts';

export function toneOf(outcome: Outcome): Tone {
  return outcome === 'running' ? 'running' : statusOf(outcome);
}

export function badge(tone: Tone, text: string): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export function outcomeBadge(outcome: Outcome): Html {
  return badge(toneOf(outcome), OUTCOME_NAMES[outcome]);
}
