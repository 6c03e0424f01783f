import type { Decision } from '../model/decision.ts';
import type { Design } from '../model/design.ts';
import { type Item, type Section, withBriefing } from '../model/item.ts';
import type { Answer, DesignInput, Steps } from '../model/steps.ts';
import { insist } from './insist.ts';
import { ARCHITECTURE, judge } from './judge.ts';
import { decisionFrom, lowScores, scoreOf, seriousIssues } from './verdict-rules.ts';

/** A design, or the decision that ends the item. With neither, the player goes ahead without a plan. */
export interface Designed {
  design?: Design;
  decision?: Decision;
}

interface Subject {
  item: Item;
  key: string;
  base: string;
}

/** Plan, score the plan, revise it once if it fails, and let the person have their say. */
export async function designItem(steps: Steps, subject: Subject): Promise<Designed> {
  const { item, key, base } = subject;
  // Not awaited: the player need not wait for the suite, and a broken base stops the run by itself.
  void steps.measureBase({ key: `${key}/base`, item, base, vital: true });
  const draft = await plan(steps, subject, 'plan');
  if (!('value' in draft)) {
    const text = `${item.id} goes ahead without a design: the planner gave none that could be used. ${draft.problems.join(' ')}`;
    await steps.record({ key: `${key}/failed`, milestone: { type: 'notice', level: 'warning', text } });
    return {};
  }
  const scored = item.profile.architecture
    ? await scoreAndRevise(steps, subject, draft.value)
    : { design: draft.value };
  if (!scored.design) return scored;
  const design = await steps.settleDesign({ key: `${key}/settle`, item, design: scored.design });
  if (!design) return { decision: { kind: 'blocked', summary: 'You turned the plan down.' } };
  await steps.record({ key: `${key}/settled`, milestone: { type: 'item.designed', item: item.id, design } });
  return { design };
}

/** The player gets the plan. The coach gets only what was settled about the task, and judges the work on its merits. */
export function withDesign(item: Item, design: Design | undefined): Item {
  if (!design) return item;
  const briefed = withBriefing(item, 'player', [planSection(design), ...assumptionSections(design)]);
  return { ...withBriefing(briefed, 'coach', assumptionSections(design)), plannedFiles: design.files };
}

function plan(
  steps: Steps,
  { item, key, base }: Subject,
  name: string,
  rejected?: DesignInput['rejected'],
): Promise<Answer<Design>> {
  return insist(`${key}/${name}`, (tryKey, retry) =>
    steps.design({ key: tryKey, role: 'planner', purpose: 'design', item, turn: 0, commit: base, rejected, retry }),
  );
}

async function scoreAndRevise(steps: Steps, subject: Subject, draft: Design): Promise<Designed> {
  const { item, base } = subject;
  const agenda = { criteria: [], questions: [], dimensions: [ARCHITECTURE] };
  const briefing = [planSection(draft), ...assumptionSections(draft)];
  const request = {
    ...agenda,
    role: 'coach',
    purpose: 'review',
    prompt: 'review-design',
    item,
    turn: 0,
    commit: base,
  } as const;
  const decision = await judge(`${subject.key}/score`, {
    agenda,
    ask: (key, retry) => steps.review({ ...request, briefing, key, retry }),
    decide: (verdict) => decisionFrom(verdict, lowScores(agenda, verdict), true),
  });
  const { verdict } = decision;
  if (!verdict || decision.kind === 'blocked') return { decision };
  const architecture = scoreOf(verdict, ARCHITECTURE.name);
  if (decision.kind === 'approved') return { design: { ...draft, architecture } };
  const points = [...lowScores(agenda, verdict), verdict.summary, ...seriousIssues(verdict)].filter(Boolean);
  const revised = await plan(steps, subject, 'revise', { design: draft, points });
  return 'value' in revised ? { design: { ...revised.value, architecture } } : {};
}

function planSection({ plan: text, files }: Design): Section {
  return {
    heading: 'The plan',
    text: files.length ? `${text}\n\nFiles it expects to touch: ${files.join(', ')}` : text,
  };
}

function assumptionSections({ assumptions }: Design): Section[] {
  const lines = assumptions.map(
    ({ question, answer, by }) =>
      `- ${question} ${by === 'person' ? "The task's author says, overruling any plan:" : 'Assumed:'} ${answer}`,
  );
  return lines.length ? [{ heading: 'Where the task is silent', text: lines.join('\n') }] : [];
}
