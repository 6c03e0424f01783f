import type { BlobRef } from './blobs.ts';
import type { Evidence } from './evidence.ts';
import type { Item } from './item.ts';
import type { Baseline, Culprit, LoopMode, LoopPlan, Reading, RedTest, Signal } from './loop.ts';
import type { AgentStepInput, Answer, CheckInput, StepInput, Steps } from './steps.ts';

/** The parts of a plan that flags give, or that the planner proposes. */
export interface Draft {
  signal?: string;
  metric?: string;
  maximize?: boolean;
  scope?: string[];
  experiments?: string[];
  good?: string;
}

/** The signal did not run to an end that can be read. */
export interface Crash {
  reason: string;
  /** Holds a Markdown code block. */
  output: BlobRef;
}

export interface SignalInput extends StepInput {
  mode: LoopMode;
  signal: Signal;
  /** How long the signal normally takes. */
  seconds: number;
}

export interface SignalResult {
  reading: Reading;
  /** Against the earlier reading, when both report on each test: tests that now pass, and that fail or are gone. */
  tests?: { mended: number; lost: number };
}

/** What a measurement is to find out, which decides when it has seen enough. */
export type Goal = 'gain' | 'winner' | 'total';

export interface MeasureInput extends SignalInput {
  /** The incumbent first. */
  commits: string[];
  goal: Goal;
  maxPairs: number;
  /** The incumbent's metric, when it has repeated exactly so far. */
  exactly?: number;
}

export interface Samples {
  /** For each commit, one value a round. A metric that repeats exactly has one round. */
  samples: number[][];
  exact: boolean;
  /** The last commit has less code than the first. */
  simpler: boolean;
}

export interface DiagnoseInput extends AgentStepInput {
  item: Item;
  base: string;
  commit: string;
  command: string;
  /** What happened when the signal ran. */
  run: Crash;
}

export interface LoopSteps extends Steps {
  proposePlan(
    input: AgentStepInput & { commit: string; mode: LoopMode; problem: string; given: Draft },
  ): Promise<Answer<Draft>>;
  proposeIdeas(
    input: AgentStepInput & { commit: string; plan: LoopPlan; log: string[]; notes: string[] },
  ): Promise<Answer<string[]>>;
  findSignalFiles(
    input: StepInput & { base: string; plan: Omit<LoopPlan, 'protect'>; writesTests: boolean },
  ): Promise<string[]>;
  /**
   * Runs the signal on the base. One that is of no use stops the run, unless it is `proposed`: then it can be replaced,
   * by the `suite` where that would serve.
   */
  calibrate(
    input: StepInput & { base: string; mode: LoopMode; signal: Signal; proposed?: boolean },
  ): Promise<{ baseline: Baseline } | { problem: string; suite?: string }>;
  /** Shows the plan, and asks the person if there is one. */
  confirmPlan(input: StepInput & { text: string }): Promise<boolean>;
  runSignal(input: SignalInput & { commit: string; earlier?: Reading }): Promise<SignalResult | { crash: Crash }>;
  measure(input: MeasureInput): Promise<Samples | { crash: Crash; commit: string }>;
  /** Only the gates on which files changed, for work that is thrown away. */
  checkPaths(input: CheckInput): Promise<Evidence>;
  /** Null unless the change is nothing but tests, and its only failures are new tests. */
  findRedTest(input: StepInput & { evidence: Evidence }): Promise<RedTest | null>;
  diagnose(input: DiagnoseInput): Promise<Answer<{ cause: string; fix: string }>>;
  weighHypothesis(input: DiagnoseInput): Promise<Answer<{ verdict: 'refuted' | 'confirmed'; finding: string }>>;
  /** Null when no good commit is known. */
  bisect(input: SignalInput & { bad: string; plan: LoopPlan }): Promise<Culprit | null>;
  /** A free branch under `prefix` for each idea. */
  nameBranches(input: StepInput & { prefix: string; ideas: string[]; taken: string[] }): Promise<string[]>;
  /** The same tree on the same base, described as this item. */
  reword(input: StepInput & { item: Item; base: string; commit: string }): Promise<string>;
  /** Puts the run's own branch and worktree on a commit. */
  moveRun(input: StepInput & { commit: string }): Promise<null>;
  /** Removes a worktree, and its branch unless that `stays`. A branch that is no longer at `commit` is the person's. */
  dropWorktree(
    input: StepInput & { worktree: NonNullable<Item['worktree']>; commit?: string; stays?: boolean },
  ): Promise<null>;
  /** Seconds since 1970. */
  clock(input: StepInput): Promise<number>;
}
