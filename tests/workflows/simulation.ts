import { DEFAULT_LIMITS } from '../../src/model/item.ts';
import { profileOf } from '../../src/model/profile.ts';

export const ITEM = {
  id: 'T',
  title: 'A task',
  description: 'blob',
  criteria: [
    { id: 'AC-1', text: 'One' },
    { id: 'AC-2', text: 'Two' },
  ],
  profile: profileOf('feature'),
  mode: 'tdd',
  tags: [],
  limits: DEFAULT_LIMITS,
};

export const APPROVAL = {
  decision: 'approve',
  summary: 'Fine.',
  criteria: ITEM.criteria.map(({ id }) => ({ id, met: true, evidence: [{ kind: 'test', ref: 'works' }] })),
  answers: [],
  issues: [],
  scores: [{ name: 'architecture', value: 90 }],
  flows: [],
};

export const failing = (...names) => [
  { name: 'tests', status: 'fail', message: 'Tests fail.', findings: names.map((id) => ({ id, text: id })) },
];

/** Steps that do nothing but answer, and note what they were asked. */
export function simulate({ gates = () => [], verdict = () => APPROVAL, play = () => ({}), ...others }) {
  const asked = [];
  const answers = {
    measureBase: () => null,
    play: (input) => ({
      base: input.base,
      commit: input.key,
      status: 'done',
      summary: '',
      notes: [],
      conversation: input.key,
      ...play(input),
    }),
    check: (input) => ({ base: input.base, commit: input.commit, gates: gates(input) }),
    review: (input) => ({ value: { verdict: verdict(input), unfounded: {} } }),
    record: ({ milestone }) => milestone,
    ...others,
  };
  const noted = (step, answer) => async (input) => {
    asked.push({ step, ...input });
    return answer(input);
  };
  const steps = Object.fromEntries(Object.entries(answers).map(([step, answer]) => [step, noted(step, answer)]));
  return { steps, asked, of: (name) => asked.filter(({ step }) => step === name) };
}
