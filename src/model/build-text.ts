import { type FlowResult, type Handoff, isEssential, type Sprint, type Trial } from './build.ts';
import { bullets } from './text.ts';

/** Keeps text as text in whatever it is written into. A prompt needs none. */
type Escape = (text: string) => string;
const asItIs: Escape = (text) => text;

/** Headings and their text. One with no text is left out. */
export function headed(depth: number, parts: Record<string, string | undefined>): string {
  const written = Object.entries(parts).filter(([, text]) => text);
  return written.map(([heading, text]) => `${'#'.repeat(depth)} ${heading}\n\n${text}`).join('\n\n');
}

/** A contract's terms, apart from its criteria. */
export function termsOf(sprint: Sprint): string {
  const optional = sprint.criteria.filter((criterion) => !isEssential(criterion)).map(({ id }) => id);
  return headed(3, {
    Goal: sprint.goal,
    Scope: sprint.scope,
    'Out of scope': sprint.outOfScope,
    'Builds on': sprint.dependencies.join(', '),
    Priorities: `Every criterion is P0${optional.length > 0 ? `, except ${optional.join(', ')}` : ''}.`,
  });
}

export function handoffText(handoff: Handoff, depth: number, safe = asItIs): string {
  const { sprint, summary, notes, limitations, requests } = handoff;
  const list = (lines: string[]): string => bullets(lines.map(safe));
  return headed(depth, {
    'What was built': [sprint.goal, summary].filter(Boolean).map(safe).join('\n\n') || safe(sprint.title),
    "The player's notes": list(notes),
    'Requests that the app was seen to answer': list(requests),
    'Known limitations': list(limitations),
  });
}

export const APP_ENVIRONMENT = 'It listens on the port in PORT, and keeps its data under the folder in DATA_DIR.';

export function flowProblem({ sprint, flow, message }: FlowResult): string {
  return `The flow for ${sprint} ${flow.criterion} does not pass. ${message}`;
}

/** What stands against a commit before any coach has seen it. */
export function trialProblems({ failure, flows }: Trial): string[] {
  return [...(failure ? [failure.message] : []), ...flows.filter(({ status }) => status !== 'passed').map(flowProblem)];
}
