const CAPACITY = 16;

/** Remembers the latest answers for each owner. A failure is not remembered. */
export function createMemo<T>(
  capacity = CAPACITY,
): (owner: object, key: string, compute: () => Promise<T>) => Promise<T> {
  const owners = new WeakMap<object, Map<string, Promise<T>>>();
  return (owner, key, compute) => {
    const answers = owners.get(owner) ?? new Map<string, Promise<T>>();
    owners.set(owner, answers);
    let answer = answers.get(key);
    if (!answer) {
      answer = compute();
      answer.catch(() => answers.delete(key));
    }
    answers.delete(key);
    answers.set(key, answer);
    for (const stale of answers.keys()) {
      if (answers.size <= capacity) break;
      answers.delete(stale);
    }
    return answer;
  };
}
