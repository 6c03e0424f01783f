import { complaintsOf, type Outcome } from '../model/decision.ts';
import { type ItemState, lastDecision } from '../model/item-state.ts';
import { outcomeOf, type RunState } from '../model/state.ts';
import { bullets, oneLine } from '../model/text.ts';
import { markdownText } from './words.ts';

const ADVICE: Partial<Record<Outcome, string[]>> = {
  max_turns: ['Resume with a larger --max-turns.', 'Mend the work in the worktree, or split the task, and resume.'],
  stalled: [
    'Say what is being missed with `autobuild steer`, or mend the work in the worktree, and resume.',
    'Resume with a stronger --agent, or set agents.escalate in autobuild.yaml.',
  ],
  blocked: ['Remove the obstacle or change the task, and resume.'],
  escalated: ['Change the criteria or mend the work in the worktree, and resume.'],
  budget: ['Resume with a larger budget.'],
  error: ['Mend the cause, and resume. No finished agent call is repeated.'],
};

/** Why an item is not approved, what was tried, and what to try next. */
export interface Impasse {
  blockers: string[];
  tried: string[];
  next: string[];
}

export function impasseOf(state: RunState, item: ItemState): Impasse | undefined {
  const advice = ADVICE[outcomeOf(state, item)];
  if (!advice) return undefined;
  const decision = lastDecision(item);
  const remarks = (decision?.verdict?.criteria ?? []).flatMap(({ id, met, reason }) =>
    !met && reason ? [`${id}: ${reason}`] : [],
  );
  const tried = item.turns.map(({ number, plays, decision: ending }) => {
    const said = [...new Set(plays.map(({ summary }) => oneLine(summary)).filter(Boolean))].join(' / ');
    return `Turn ${number}: ${said ? `the player said "${said}". ` : ''}${ending ? oneLine(ending.summary, 300) : 'It was not finished.'}`;
  });
  const reason = item.reason ?? state.message;
  return {
    blockers: [...(reason ? [reason] : []), ...complaintsOf(decision?.feedback), ...remarks],
    tried,
    next: [...(decision?.alternatives ?? []), ...advice],
  };
}

/** `report.md` of a run that ended unapproved. */
export function impasseReport(state: RunState): string {
  const list = (heading: string, lines: string[]): string[] =>
    lines.length ? [`### ${heading}`, bullets(lines.map(markdownText))] : [];
  const items = [...state.items.values()].flatMap((item) => {
    const impasse = impasseOf(state, item);
    if (!impasse) return [];
    return [
      `## ${markdownText(`${item.item.id}: ${item.item.title}`)}`,
      ...list('What blocks it', impasse.blockers),
      ...list('What was tried', impasse.tried),
      ...list('What to try next', impasse.next),
    ];
  });
  const opening = [
    `# ${markdownText(state.id)} ended ${state.outcome}`,
    markdownText(state.message ?? ''),
    `The work so far is on branch ${markdownText(state.branch)}.`,
  ];
  return `${[...opening, ...items].filter(Boolean).join('\n\n')}\n`;
}
