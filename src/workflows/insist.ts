import type { Answer, Rejection } from '../model/steps.ts';

const TRIES = 3;

/** Asks until the answer is usable, sending it back twice at most. Each try is a step of its own. */
export async function insist<Value>(
  key: string,
  ask: (key: string, retry?: Rejection) => Promise<Answer<Value>>,
  problemsOf: (value: Value, key: string) => string[] | Promise<string[]> = () => [],
): Promise<Answer<Value>> {
  let rejection: Rejection | undefined;
  for (let tries = 1; ; tries++) {
    const answer = await ask(`${key}/${tries}`, rejection);
    const problems = 'value' in answer ? await problemsOf(answer.value, `${key}/${tries}`) : answer.problems;
    if (problems.length === 0) return answer;
    rejection = { problems, conversation: answer.conversation };
    if (tries === TRIES) return rejection;
  }
}
