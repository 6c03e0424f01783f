import type { Decision } from '../model/decision.ts';
import { type Evidence, questionsOf } from '../model/evidence.ts';
import type { Section } from '../model/item.ts';
import type { Agenda, Answer, Rejection, Review, ReviewInput, Steps } from '../model/steps.ts';
import { bullets } from '../model/text.ts';
import type { Dimension, Verdict } from '../model/verdict.ts';
import { rejection, type Turn } from './attempt.ts';
import { insist } from './insist.ts';
import { decide, omissions, unsupportedClaims } from './verdict-rules.ts';

export const ARCHITECTURE: Dimension = { name: 'architecture', max: 100, pass: 60 };

/** How one kind of verdict is asked for and turned into a decision. */
export interface Rubric {
  agenda: Agenda;
  ask(key: string, retry?: Rejection): Promise<Answer<Review>>;
  /** Reasons beyond its omissions to send a verdict back. */
  problems?(review: Review, key: string): string[] | Promise<string[]>;
  decide(verdict: Verdict): Decision | Promise<Decision>;
}

/** Ask, validate, decide. */
export async function judge(key: string, rubric: Rubric): Promise<Decision> {
  const answer = await insist(key, rubric.ask, async (review, tryKey) => {
    const missing = omissions(rubric.agenda, review.verdict);
    return missing.length > 0 ? missing : ((await rubric.problems?.(review, tryKey)) ?? []);
  });
  if ('value' in answer) return rubric.decide(answer.value.verdict);
  return { kind: 'error', summary: `The coach gave no usable verdict in three tries. ${answer.problems.join(' ')}` };
}

/** The one review of criteria, code quality and architecture. */
export async function review(
  steps: Steps,
  turn: Turn,
  evidence: Evidence,
  briefing: Section[] = [],
): Promise<Decision> {
  const { item } = turn;
  const dimensions = item.profile.architecture ? [ARCHITECTURE] : [];
  const agenda = { criteria: item.criteria, questions: questionsOf(evidence), dimensions };
  const earlier = bullets(turn.feedback?.points ?? []);
  const request = {
    ...agenda,
    role: 'coach',
    purpose: 'review',
    prompt: 'review',
    item,
    turn: turn.number,
    commit: evidence.commit,
    evidence,
    briefing: earlier ? [...briefing, { heading: 'What the last review asked for', text: earlier }] : briefing,
  } satisfies Omit<ReviewInput, 'key'>;
  return (
    rejection(evidence) ??
    judge(`${turn.key}/review`, {
      agenda,
      ask: (key, retry) => steps.review({ ...request, key, retry }),
      problems: (given) => unsupportedClaims(agenda, given),
      decide: (verdict) => decide(agenda, verdict),
    })
  );
}
