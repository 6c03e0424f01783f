import { questionsOf } from '../model/evidence.ts';
import { type ItemState, lastDecision } from '../model/item-state.ts';

/** Something that passed, and that a person should still look at before merging. */
export interface Attention {
  kind: 'question' | 'unknown' | 'assumption';
  text: string;
  /** The coach's answer, or what was assumed. */
  answer?: string;
}

export function attentionOf(state: ItemState): Attention[] {
  const { evidence, design } = state;
  const answers = lastDecision(state)?.verdict?.answers ?? [];
  // Question numbers belong to the evidence that was reviewed, which a later check may have replaced.
  const reviewed = state.turns.findLast(({ decision }) => decision)?.evidence;
  const asked = new Map(
    (reviewed ? questionsOf(reviewed) : []).map(({ id, text }) => [text, answers.find((answer) => answer.id === id)]),
  );
  const questions = (evidence ? questionsOf(evidence) : []).map(({ text }): Attention => {
    const given = asked.get(text);
    return {
      kind: 'question',
      text,
      answer: given && `The coach found it ${given.justified ? 'justified' : 'unjustified'}: ${given.reason}`,
    };
  });
  const unknown = (evidence?.gates ?? []).filter(({ status }) => status === 'unknown');
  const assumed = (design?.assumptions ?? []).filter(({ by }) => by === 'planner');
  return [
    ...questions,
    ...unknown.map(({ name, message }): Attention => ({ kind: 'unknown', text: `${name}: ${message}` })),
    ...assumed.map(
      ({ question, answer }): Attention => ({ kind: 'assumption', text: question, answer: `Assumed: ${answer}` }),
    ),
  ];
}
