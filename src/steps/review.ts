import type { Answer, Review, ReviewInput } from '../model/steps.ts';
import { verdictSchema } from '../model/verdict.ts';
import type { CallRequest } from './call-agent.ts';
import { checkCitations } from './citations.ts';
import { agendaSections, evidenceSections } from './coach-prompt.ts';
import { consultIn } from './consult.ts';
import type { StepContext } from './context.ts';
import { itemSections } from './sections.ts';

export function review(input: ReviewInput, context: StepContext): Promise<Answer<Review>> {
  return context.workspace.withCheckout(
    input.commit,
    (checkout) => askCoach(input, context, { checkout, access: 'read' }),
    { bare: true },
  );
}

/** One call of the coach, whatever its purpose, with its citations checked. It is told nothing that the player said. */
export async function askCoach(
  input: ReviewInput,
  context: StepContext,
  place: Pick<CallRequest, 'checkout' | 'access' | 'mcpServers'>,
): Promise<Answer<Review>> {
  const { item, evidence, criteria, questions, dimensions } = input;
  const agenda = { criteria, questions, dimensions };
  const answer = await consultIn(context, input, {
    ...place,
    agenda,
    schema: verdictSchema,
    stable: [{ prompt: input.prompt }],
    specific: [
      ...itemSections(item),
      ...(item.briefing?.coach ?? []),
      ...(input.briefing ?? []),
      ...(evidence ? await evidenceSections(context, evidence, place.checkout) : []),
      ...agendaSections(agenda),
    ],
  });
  if (!('value' in answer)) return answer;
  return { ...answer, value: await checkCitations(context, answer.value, input.commit, evidence) };
}
