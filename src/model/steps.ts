import type { Decision, Feedback } from './decision.ts';
import type { Design } from './design.ts';
import type { Milestone } from './events.ts';
import type { Evidence, Question } from './evidence.ts';
import type { Criterion, Item, Section } from './item.ts';
import type { Role } from './settings.ts';
import type { Allowance } from './usage.ts';
import type { Dimension, Verdict } from './verdict.ts';

export interface StepInput {
  /** Unique in the run and the same on every replay. A recorded key is never run again. */
  key: string;
  item?: Item;
  turn?: number;
  /** Nothing else is worth doing once this step has failed, so its fault stops the run at once. */
  vital?: boolean;
}

/** A step with a role is one agent call. */
export interface AgentStepInput extends StepInput {
  role: Role;
  purpose: string;
  /** Why the last answer was sent back. */
  retry?: Rejection;
  /** Filled in by the governor. */
  allowance?: Allowance;
  steering?: string[];
}

export interface Rejection {
  problems: string[];
  conversation?: string;
}

export type Answer<Value> = { value: Value; conversation?: string } | Rejection;

export interface PlayInput extends AgentStepInput {
  item: Item;
  purpose: 'implement' | 'fix' | 'resolve';
  base: string;
  /** The work so far; `base` when there is none. */
  commit: string;
  feedback?: Feedback;
  notes: string[];
  conversation?: string;
  escalated?: boolean;
}

export interface Play {
  base: string;
  commit: string;
  /** `cut_short` is a timeout or the step limit; `broken` is a crash or an error. */
  status: 'done' | 'blocked' | 'cut_short' | 'broken';
  summary: string;
  notes: string[];
  alternatives?: Decision['alternatives'];
  conversation?: string;
}

export interface CheckInput extends StepInput {
  item: Item;
  base: string;
  commit: string;
  /** Its failed tests run first. */
  previous?: Evidence;
}

/** What a verdict must cover. */
export interface Agenda {
  criteria: Criterion[];
  questions: Question[];
  dimensions: Dimension[];
}

export interface ReviewInput extends AgentStepInput, Agenda {
  item: Item;
  commit: string;
  /** Left out when there is no code to judge yet. */
  evidence?: Evidence;
  /** The coach's instructions, a file in `agents/prompts/`. */
  prompt: string;
  briefing?: Section[];
}

export interface Review {
  /** With only the citations that checked out. */
  verdict: Verdict;
  /** The others, by criterion. */
  unfounded: Record<string, string[]>;
}

export interface DesignInput extends AgentStepInput {
  item: Item;
  commit: string;
  rejected?: { design: Design; points: string[] };
}

/** The effects that every workflow has. Each takes and returns small JSON, and is safe to repeat. */
export interface Steps {
  measureBase(input: StepInput & { base: string }): Promise<null>;
  play(input: PlayInput): Promise<Play>;
  check(input: CheckInput): Promise<Evidence>;
  review(input: ReviewInput): Promise<Answer<Review>>;
  design(input: DesignInput): Promise<Answer<Design>>;
  /** Puts a design's questions to the person, if there is one. Null when they turn the plan down. */
  settleDesign(input: StepInput & { item: Item; design: Design }): Promise<Design | null>;
  record(input: StepInput & { milestone: Milestone }): Promise<Milestone>;
}
