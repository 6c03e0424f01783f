import type { BuildState, SprintState } from '../model/build-state.ts';
import { type ItemState, turnsUsed } from '../model/item-state.ts';
import { outcomeOf, type RunState } from '../model/state.ts';
import { oneLine } from '../model/text.ts';
import { page, text } from './build-sprint-files.ts';
import { plannedItems, scoreLine } from './build-view.ts';

const COLUMNS = 'Sprint,Deps,Status,Wave,Worktree,Branch,DB,Port,TaskID,Iter,Last Scores,W History,Stall,Notes'.split(
  ',',
);
const STATUSES: Record<string, string> = { approved: 'PASS', running: 'IN_PROGRESS' };

/** `pipeline-state.md`. */
export function pipelineState(state: RunState, { plan, sprints }: BuildState): string {
  const items = plannedItems(state);
  const waves = new Map<string, number>();
  for (const { item } of items) {
    waves.set(item.id, 1 + Math.max(0, ...(item.dependencies ?? []).map((id) => waves.get(id) ?? 0)));
  }
  const [id, current] = [...sprints].at(-1) ?? [];
  const phase = current?.contracts.at(-1)?.contract.side ?? (plan?.type === 'frontend' ? 'frontend' : 'backend');
  const verdict = current?.evaluations.at(-1);
  const rows = items.map((item) => cells(state, item, sprints.get(item.item.id), waves.get(item.item.id)));
  return page(`Pipeline State — ${plan?.name}`, {
    Classification: `Type: ${plan?.type.toUpperCase()}\nExecution Mode: ${plan?.mode.toUpperCase()}\nCurrent Phase: ${phase.toUpperCase()}`,
    'Sprint Progress': [COLUMNS, COLUMNS.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n'),
    'Current Sprint': `ID: ${text(id ?? '—')}\nLast Verdict: ${verdict ? (verdict.passed ? 'PASS' : 'FAIL') : '—'}`,
  });
}

function cells(state: RunState, item: ItemState, sprint: SprintState | undefined, wave = 1): string[] {
  const { id, dependencies = [], worktree, title } = item.item;
  const outcome = outcomeOf(state, item);
  const scored = sprint?.evaluations.filter(({ weighted }) => weighted !== undefined) ?? [];
  const last = scored.at(-1);
  const failures = item.landed ? 0 : item.turns.filter(({ decision }) => decision?.kind === 'feedback').length;
  const inUse = sprint && !item.landed;
  return [
    text(id),
    `[${text(dependencies.join(', '))}]`,
    STATUSES[outcome] ?? outcome.toUpperCase(),
    wave,
    inUse && text(`.guardkit/worktrees/${worktree?.name}`),
    inUse && text(`autobuild/${worktree?.name}`),
    state.settings.project.services && last?.lease && text(last.lease.id),
    last?.lease?.port,
    undefined,
    String(turnsUsed(item)),
    last && scoreLine(last),
    scored.map(({ weighted }) => weighted).join('/'),
    String(failures),
    text(oneLine(item.landed ? title : (item.reason ?? title), 120)),
  ].map((cell) => String(cell || '-'));
}
