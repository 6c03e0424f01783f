import type { Decision, Feedback } from '../model/decision.ts';
import { withoutNoise } from '../model/text.ts';

const SAME_FAILURES = 3;

/** The same failure three turns running. One that shrinks or changes is progress. */
export function repeatsItself(decisions: Decision[]): boolean {
  const recent = decisions.slice(-SAME_FAILURES).filter(({ feedback }) => !feedback?.free);
  return recent.length === SAME_FAILURES && new Set(recent.map(({ feedback }) => fingerprint(feedback))).size === 1;
}

function fingerprint({ gates = [], points = [], conflicts = [] }: Feedback = {}): string {
  const failures = gates.map(({ name, message, findings = [], total }) =>
    [name, total, ...(findings.length ? findings.map(({ id }) => id).sort() : [withoutNoise(message)])].join('\n'),
  );
  return JSON.stringify([failures.sort(), points.map(withoutNoise).sort(), conflicts]);
}
