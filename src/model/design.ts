export interface Assumption {
  question: string;
  answer: string;
  by: 'planner' | 'person';
}

/** What the design phase settles before the first turn. */
export interface Design {
  plan: string;
  files: string[];
  complexity: number;
  assumptions: Assumption[];
  /** The coach's score of the first plan, when it was asked. */
  architecture?: number;
}
