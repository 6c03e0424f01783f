import type { Decision } from '../model/decision.ts';
import type { Agenda, Review } from '../model/steps.ts';
import type { Verdict } from '../model/verdict.ts';

/** What a verdict leaves out or gets out of range. Any of it sends the verdict back to the coach. */
export function omissions({ criteria, questions, dimensions }: Agenda, verdict: Verdict): string[] {
  const lacks = (entries: { id: string }[], id: string): boolean => !entries.some((entry) => entry.id === id);
  return [
    ...criteria.filter(({ id }) => lacks(verdict.criteria, id)).map(({ id }) => `Criterion ${id} is left out.`),
    ...questions.filter(({ id }) => lacks(verdict.answers, id)).map(({ id }) => `Question ${id} has no answer.`),
    ...dimensions.flatMap(({ name, max }) => {
      const value = scoreOf(verdict, name);
      if (value === undefined) return [`There is no score for "${name}".`];
      return value < 0 || value > max ? [`The score for "${name}" must be from 0 to ${max}.`] : [];
    }),
  ];
}

/** Criteria called met on no evidence that exists. */
export function unsupportedClaims({ criteria }: Agenda, { verdict, unfounded }: Review): string[] {
  return criteria.flatMap(({ id }) => {
    const entries = verdict.criteria.filter((entry) => entry.id === id);
    if (entries.length === 0 || entries.some(({ met, evidence }) => !met || evidence.length > 0)) return [];
    const cited = unfounded[id] ?? [];
    if (cited.length > 0)
      return [`${id} cites only what is neither a passed test nor a path:line here: ${cited.join(', ')}.`];
    return verdict.decision === 'approve' ? [`${id} is called met, and cites nothing.`] : [];
  });
}

/** Approves only when the coach says so and nothing in its own verdict says otherwise. */
export function decide(agenda: Agenda, verdict: Verdict): Decision {
  const points = [
    ...unmetCriteria(agenda, verdict),
    ...unjustified(agenda, verdict),
    ...lowScores(agenda, verdict),
    ...seriousIssues(verdict),
  ];
  return decisionFrom(verdict, points, verdict.decision === 'approve');
}

/** Turns what stands against a verdict into a decision. */
export function decisionFrom(verdict: Verdict, points: string[], coachAgrees: boolean): Decision {
  const summary = verdict.summary || points[0] || `The coach decided: ${verdict.decision}.`;
  if (verdict.decision === 'blocked') return { kind: 'blocked', summary, verdict, feedback: { points } };
  if (coachAgrees && points.length === 0) return { kind: 'approved', summary, verdict };
  const minor = verdict.issues.filter(({ severity }) => severity === 'minor').map(({ message }) => message);
  // Reasons are worded anew each time, so they are kept out of the points, by which a stall is known.
  const reasons = verdict.criteria.flatMap(({ id, met, reason }) => (!met && reason ? [`${id}: ${reason}`] : []));
  const remarks = [...reasons, verdict.summary, ...minor].filter(Boolean);
  const feedback = points.length
    ? { points, advice: remarks.length ? [{ heading: "The reviewer's remarks", text: remarks.join('\n') }] : [] }
    : { points: [summary, ...minor] };
  // A coach that approved has written a summary that says so, which would mislead beside a rejection.
  return {
    kind: 'feedback',
    summary: verdict.decision === 'approve' ? (points[0] ?? summary) : summary,
    verdict,
    feedback,
  };
}

/** A name that is scored twice gets the lower score. */
export function scoreOf(verdict: Verdict, name: string): number | undefined {
  const values = verdict.scores.filter((score) => score.name === name).map(({ value }) => value);
  return values.length ? Math.min(...values) : undefined;
}

function unmetCriteria({ criteria }: Agenda, verdict: Verdict): string[] {
  return criteria
    .filter(({ id }) => verdict.criteria.some((entry) => entry.id === id && !entry.met))
    .map(({ id, text }) => `${id} is not met: ${text}`);
}

export function unjustified({ questions }: Agenda, verdict: Verdict): string[] {
  return questions.flatMap(({ id, text }) => {
    const refused = verdict.answers.find((answer) => answer.id === id && !answer.justified);
    return refused ? [`${text} The reviewer found this unjustified: ${refused.reason}`] : [];
  });
}

export function lowScores({ dimensions }: Agenda, verdict: Verdict): string[] {
  return dimensions.flatMap(({ name, max, pass }) => {
    const value = scoreOf(verdict, name) ?? 0;
    return value < pass ? [`The score for ${name} is ${value} of ${max}, and ${pass} is needed.`] : [];
  });
}

export function seriousIssues(verdict: Verdict): string[] {
  return verdict.issues
    .filter(({ severity }) => severity !== 'minor')
    .map(({ severity, message }) => `${severity}: ${message}`);
}
