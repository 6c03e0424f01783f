import { describeAgent, ROLES, type Role } from '../../model/settings.ts';
import type { RunState } from '../../model/state.ts';
import { dollars, duration } from '../style.ts';
import { describeCost } from '../words.ts';
import { type Html, html, note, type Section } from './markup.ts';

/** Who takes a step that has no role. */
export const HARNESS = 'harness';

export function spendingSection(state: RunState): Section {
  const seconds = new Map<string, number>();
  for (const { role = HARNESS, startedAt, endedAt } of state.spans)
    seconds.set(role, (seconds.get(role) ?? 0) + (endedAt - startedAt) / 1000);
  const longest = Math.max(...seconds.values(), 0.001);
  const time = (who: string): Html => {
    const spent = seconds.get(who) ?? 0;
    return html`<td>${duration(spent)}</td><td class="share" aria-hidden="true"><svg viewBox="0 0 100 8" preserveAspectRatio="none"><rect class="${who}" width="${((100 * spent) / longest).toFixed(1)}" height="8"/></svg></td>`;
  };
  const roles = ROLES.map((role) => {
    const spending = state.ledger.roles.get(role);
    return (
      spending &&
      html`<tr><th scope="row">${role} <small>${agentOf(state, role)}</small></th><td>${spending.calls}</td><td>${describeCost(spending)}</td>${time(role)}</tr>`
    );
  });
  const table = html`<div class="card"><table class="numbers">
<thead><tr><th scope="col">Role</th><th scope="col">Calls</th><th scope="col">Cost</th><th scope="col">Time</th><td class="share" aria-hidden="true"></td></tr></thead>
<tbody>${roles}<tr><th scope="row">${HARNESS} <small>gates, git</small></th><td>–</td><td>–</td>${time(HARNESS)}</tr></tbody>
</table></div>`;
  return {
    id: 'cost',
    title: 'Cost and time',
    aside: `${describeCost(state.ledger.run)}, of a budget of ${dollars(state.settings.budget.runUsd)}`,
    body: state.spans.length > 0 && [table, note('Steps that ran side by side each count in full.')],
  };
}

/** A program's arguments stay out of a file that is passed around. */
function agentOf({ settings }: RunState, role: Role): string {
  const agent = settings.agents[role];
  return 'command' in agent ? agent.provider : describeAgent(agent);
}
