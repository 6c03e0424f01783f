import * as z from 'zod';
import type { Assumption, Design } from '../model/design.ts';
import type { Item } from '../model/item.ts';
import type { Answer, DesignInput } from '../model/steps.ts';
import { bullets } from '../model/text.ts';
import { consult } from './consult.ts';
import type { StepContext } from './context.ts';
import { itemSections } from './sections.ts';

const NEEDS_APPROVAL = 7;

const designSchema = z.object({
  questions: z.array(z.object({ question: z.string(), assumption: z.string() })).default([]),
  plan: z.string(),
  files: z.array(z.string()),
  complexity: z.number().int().min(1).max(10),
});

export async function design(input: DesignInput, context: StepContext): Promise<Answer<Design>> {
  const { item, rejected } = input;
  const answer = await consult(context, input, {
    schema: designSchema,
    stable: [{ prompt: 'design' }],
    specific: [
      ...itemSections(item),
      rejected && { heading: 'Your first plan', text: rejected.design.plan },
      rejected && { heading: 'Why it must be revised', text: bullets(rejected.points) },
    ],
  });
  if (!('value' in answer)) return answer;
  const { questions, ...plan } = answer.value;
  const assumptions = questions.map(
    ({ question, assumption }): Assumption => ({ question, answer: assumption, by: 'planner' }),
  );
  return { value: { ...plan, assumptions } };
}

/** Without a person, the planner's assumptions stand. */
export async function settleDesign(
  { item, design: draft }: { item: Item; design: Design },
  { person }: StepContext,
): Promise<Design | null> {
  if (!person) return draft;
  const assumptions: Assumption[] = [];
  for (const { question, answer } of draft.assumptions) {
    assumptions.push({ question, answer: await person.answer(`${item.id}: ${question}`, answer), by: 'person' });
  }
  const details = `${item.id}, complexity ${draft.complexity} of 10\n\n${draft.plan}\n\n${bullets(draft.files)}`;
  if (draft.complexity >= NEEDS_APPROVAL && !(await person.confirm(details, 'Go ahead with this plan?'))) return null;
  return { ...draft, assumptions };
}
