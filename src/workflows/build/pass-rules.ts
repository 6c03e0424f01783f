import { type Evaluation, type FlowResult, isEssential, type Side, type Sprint } from '../../model/build.ts';
import type { Decision } from '../../model/decision.ts';
import type { Agenda } from '../../model/steps.ts';
import type { Dimension, Verdict } from '../../model/verdict.ts';
import { lowScores, scoreOf, seriousIssues, unjustified } from '../verdict-rules.ts';

/** Each score's pass mark, of 10, and its weight in W. */
const MARKS = {
  backend: { API: [7, 2], DI: [7, 2], CQ: [6, 1], FC: [7, 1] },
  frontend: { DQ: [7, 2], OG: [7, 2], FC: [7, 2], CR: [6, 1], UX: [7, 1] },
} as const;
const PERCENT_MET = 80;
const FAILURES = 3;
const ROUNDS_WITHOUT_BEST = 2;

function marksOf(side: Side): [name: string, mark: readonly [pass: number, weight: number]][] {
  return Object.entries(side === 'fullstack' ? { ...MARKS.backend, ...MARKS.frontend } : MARKS[side]);
}

export function dimensionsOf(side: Side): Dimension[] {
  return marksOf(side).map(([name, [pass]]) => ({ name, max: 10, pass }));
}

/** W. It shows progress within a sprint, and passes nothing. */
export function weigh(side: Side, verdict: Verdict): number {
  return marksOf(side).reduce((sum, [name, [, weight]]) => sum + weight * (scoreOf(verdict, name) ?? 0), 0);
}

/** The criteria as they stand once flows have overruled the coach, and all that keeps the sprint from passing. */
export function standing(
  side: Side,
  agenda: Agenda,
  verdict: Verdict,
  flows: FlowResult[],
): Pick<Evaluation, 'criteria' | 'blockers'> {
  const criteria = agenda.criteria.map((criterion) => {
    const failed = flows.find(({ flow, status }) => flow.criterion === criterion.id && status === 'failed');
    const denied = verdict.criteria.find(({ id, met }) => id === criterion.id && !met);
    const reason = failed ? `The harness used the app, with this result. ${failed.message}` : denied?.reason;
    return { ...criterion, met: !failed && !denied, reason };
  });
  // A backend needs its share of all criteria, and a frontend its share of those below P0.
  const counted = side === 'backend' ? criteria : criteria.filter((criterion) => !isEssential(criterion));
  const tooFew = counted.filter(({ met }) => met).length * 100 < counted.length * PERCENT_MET;
  const unmet = criteria.filter((criterion) => !criterion.met && (tooFew || isEssential(criterion)));
  const blockers = [
    ...unmet.map(({ id, text, reason }) => `${id} is not met: ${text}${reason ? `\n${reason}` : ''}`),
    ...unjustified(agenda, verdict),
    ...lowScores(agenda, verdict),
    ...seriousIssues(verdict),
  ];
  const vetoed = blockers.length === 0 && verdict.decision !== 'approve';
  return { criteria, blockers: vetoed ? [`The coach vetoes it. ${verdict.summary}`.trim()] : blockers };
}

/** Three failures in a row, with no new best W in the last two. A round that was not scored has no W. */
export function hasStalled(side: Side, decisions: Decision[]): boolean {
  const failures = sinceLastPass(decisions).map(({ verdict }) => (verdict ? weigh(side, verdict) : -1));
  if (failures.length < FAILURES) return false;
  return Math.max(...failures.slice(-ROUNDS_WITHOUT_BEST)) <= Math.max(...failures.slice(0, -ROUNDS_WITHOUT_BEST));
}

/** Work that comes back for free had passed. */
function sinceLastPass(decisions: Decision[]): Decision[] {
  return decisions.slice(decisions.findLastIndex(({ feedback }) => feedback?.free) + 1);
}

/** Which kind of change the player should make, given this sprint's scored rounds. The last is the newest. */
export function directionOf({ side }: Sprint, rounds: Evaluation[]): string {
  const [latest, previous] = rounds.toReversed();
  const under = (round: Evaluation | undefined, limit: number, ...names: string[]): boolean =>
    round?.scores.some(({ name, value }) => names.includes(name) && value < limit) ?? false;
  if (side !== 'backend') {
    if (latest?.criteria.some((criterion) => !criterion.met && isEssential(criterion))) {
      return 'Wire up the broken features first, from the interface down to stored data. Leave the looks until they work.';
    }
    return under(latest, 4, 'DQ', 'OG') && under(previous, 4, 'DQ', 'OG')
      ? 'Change the visual direction: refining this one has not helped. Keep the behaviour.'
      : 'Refine what is there: keep the visual direction, and mend the points above.';
  }
  const flat = previous && rounds.slice(0, -1).some(({ weighted = 0 }) => weighted >= (latest?.weighted ?? 0));
  return flat || under(latest, 5, 'DI')
    ? 'Restructure: patches will not get there. Think again about the data model and how data is stored.'
    : 'Patch: keep the structure, and mend the points above.';
}
