import type { AppLease, BuildMode, BuildPlan, Delivery, Flow, Side, Sprint, Trial } from './build.ts';
import type { GraphSteps } from './graph.ts';
import type { Item } from './item.ts';
import type { AgentStepInput, Answer, Review, ReviewInput, StepInput } from './steps.ts';

export interface KeptFlow {
  sprint: string;
  flow: Flow;
  /** What it stores may not be in the browser alone. */
  onServer?: boolean;
}

export interface TrialRequest {
  commit: string;
  /** Whether an app with no start command has failed. */
  needsServer: boolean;
  /** Whether to look at its first page in the browser. */
  look: boolean;
  flows: KeptFlow[];
  /** The flows have passed before. */
  proven: boolean;
}

export interface SpecInput extends AgentStepInput {
  brief: string;
  commit: string;
  /** The one that the person asked for. */
  mode?: BuildMode;
}

export interface AmendInput extends AgentStepInput {
  item: Item;
  commit: string;
  sprint: Sprint;
  points: string[];
}

/** A revision can only make a contract more exact, so that no agent can talk a criterion away. */
export interface Amendment {
  clarifications: { id: string; detail: string }[];
  added: string[];
}

export interface EvaluateInput extends ReviewInput {
  side: Side;
  trial: Trial;
}

export interface BuildSteps extends GraphSteps {
  spec(input: SpecInput): Promise<Answer<BuildPlan>>;
  amend(input: AmendInput): Promise<Answer<Amendment>>;
  /** Stops the run when there is none. */
  findBrowser(input: StepInput): Promise<null>;
  /** Starts the app, and replays the flows of earlier sprints. */
  tryApp(input: StepInput & TrialRequest): Promise<Trial>;
  evaluate(input: EvaluateInput): Promise<Answer<Review> & { lease: AppLease }>;
  /** Runs the flows of one verdict. */
  runFlows(input: StepInput & TrialRequest): Promise<Trial>;
  /** Finds how to run what was built. With `checkOut`, a repository that this run made is moved to it. */
  deliver(input: StepInput & { commit: string; checkOut: boolean }): Promise<Delivery>;
}
