/** Lets a few members in at a time. */
export interface Turnstile<Member> {
  /** True once the member is inside, false when it was made to leave first. */
  enter(member: Member): Promise<boolean>;
  /** Gives up a place inside or in the line. */
  leave(member: Member): void;
}

interface Waiter<Member> {
  member: Member;
  entered: Promise<boolean>;
  answer(inside: boolean): void;
}

/** Members that `compare` does not tell apart go in as they came. */
export function createTurnstile<Member>(
  capacity: number,
  compare: (one: Member, other: Member) => number = () => 0,
): Turnstile<Member> {
  const inside = new Set<Member>();
  const waiting = new Map<Member, Waiter<Member>>();
  /** The next one last. Those who have left are dropped when their time comes. */
  const line: Waiter<Member>[] = [];

  async function admit(): Promise<void> {
    // All who ask in the same breath are in the line before anyone is chosen.
    await undefined;
    while (inside.size < capacity) {
      const next = line.pop();
      if (!next) return;
      if (waiting.get(next.member) !== next) continue;
      waiting.delete(next.member);
      inside.add(next.member);
      next.answer(true);
    }
  }

  function placeOf(member: Member): number {
    let [low, high] = [0, line.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (compare(member, line[middle]?.member ?? member) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  return {
    enter(member) {
      if (inside.has(member)) return Promise.resolve(true);
      const known = waiting.get(member);
      if (known) return known.entered;
      let answer: Waiter<Member>['answer'] = () => {};
      const entered = new Promise<boolean>((resolve) => {
        answer = resolve;
      });
      const waiter = { member, entered, answer };
      waiting.set(member, waiter);
      line.splice(placeOf(member), 0, waiter);
      void admit();
      return entered;
    },
    leave(member) {
      waiting.get(member)?.answer(false);
      waiting.delete(member);
      if (inside.delete(member)) void admit();
    },
  };
}
