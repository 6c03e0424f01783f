import type { BlobRef } from './blobs.ts';
import type { Criterion } from './item.ts';
import type { Commands } from './settings.ts';
import type { Verdict } from './verdict.ts';

export const PROJECT_TYPES = ['backend', 'frontend', 'fullstack'] as const;
/** A sprint's side decides its scores. A `fullstack` sprint is scored on both sides. */
export type Side = (typeof PROJECT_TYPES)[number];

export function sidesOf(side: Side): Exclude<Side, 'fullstack'>[] {
  return side === 'fullstack' ? ['backend', 'frontend'] : [side];
}

/** The subject of the commit with which a build begins a repository. */
export const FIRST_COMMIT = 'Start the project with autobuild';

export const BUILD_MODES = ['sprint', 'sprint-team', 'continuous', 'continuous-lite'] as const;
export type BuildMode = (typeof BUILD_MODES)[number];

/** Why a sprint was skipped that is no part of the build any more. */
export const DROPPED = 'It is no longer in the plan.';

/** A sprint as the spec has it, which is also the first draft of its contract. */
export interface Sprint {
  id: string;
  title: string;
  side: Side;
  goal: string;
  scope: string;
  /** A criterion's priority is part of its text. */
  criteria: Criterion[];
  outOfScope: string;
  dependencies: string[];
  /** The sprint of the spec that it was split from or corrects, whose budget and place in the order it shares. */
  parent?: string;
  /** It mends a failed integration smoke. */
  corrective?: boolean;
  /** What its criteria had failed when they were split off. */
  failedFlows?: FailedFlow[];
}

export interface Spec {
  name: string;
  type: Side;
  mode: BuildMode;
  commands: Commands;
  sprints: Sprint[];
}

/** A spec with its mode applied. */
export interface BuildPlan extends Spec {
  /** The text of `spec.md`. */
  document: BlobRef;
}

export type Flow = Verdict['flows'][number];

export interface FailedFlow {
  flow: Flow;
  commit: string;
}

export interface FlowResult {
  sprint: string;
  flow: Flow;
  /** `failed` is the app's doing. `broken` is the flow's own: it cannot run, or it proves nothing. */
  status: 'passed' | 'failed' | 'broken';
  /** When and how it went wrong, without the flow's code. */
  message?: string;
  /** What the app answered along the way, such as `POST /notes 201`. */
  requests?: string[];
}

/** What a browser found on the app's first page. */
export interface Look {
  /** Each image is a JPEG, in base64. */
  screenshots: { width: number; image: BlobRef }[];
  consoleErrors: string[];
  accessibility: string[];
}

/** What came of starting a commit, with no model. */
export interface Trial {
  /** Left out for an app that has no server. */
  start?: string;
  /** Why it is not running. */
  failure?: { message: string; output?: BlobRef };
  flows: FlowResult[];
  look?: Look;
}

export interface AppLease {
  id: string;
  port: number;
  dataDir: string;
}

/** One round of a sprint. Without `weighted`, the app failed before the coach was asked. */
export interface Evaluation {
  commit: string;
  passed: boolean;
  scores: { name: string; value: number; pass: number }[];
  /** W, the weighted sum of the scores. */
  weighted?: number;
  /** After flows have overruled the coach. */
  criteria: (Criterion & { met: boolean; reason?: string })[];
  blockers: string[];
  /** The coach's flows for this sprint. */
  flows: FlowResult[];
  trial: Trial;
  /** Where the app ran for the coach. */
  lease?: AppLease;
  summary: string;
  issues: Verdict['issues'];
}

export interface ContractReview {
  approved: boolean;
  points: string[];
}

export interface Contracted {
  type: 'sprint.contracted';
  item: string;
  contract: Sprint;
  review?: ContractReview;
  /** The number of the item's revision under which it was settled, or 0. */
  revision: number;
  /** The sprint as the spec had it then. */
  draft: Sprint;
  /** The sprints that have taken over its failing criteria. */
  splitOff: Sprint[];
}

/** What a passed sprint leaves for the players that build on it. */
export interface Handoff {
  sprint: Sprint;
  /** The commit that was evaluated, and the command that started it. */
  commit: string;
  start?: string;
  summary: string;
  notes: string[];
  /** Criteria below P0 that were left unmet. */
  limitations: string[];
  requests: string[];
}

export interface Delivery {
  commands: Commands;
  /** Whether the person's folder now holds the app. */
  checkedOut: boolean;
}

export type BuildMilestone =
  | { type: 'build.planned'; plan: BuildPlan }
  | Contracted
  | { type: 'sprint.evaluated'; item: string; turn: number; evaluation: Evaluation }
  | { type: 'sprint.handed'; item: string; handoff: Handoff }
  | { type: 'build.smoked'; commit: string; trial: Trial }
  | { type: 'build.delivered'; delivery: Delivery };

const PRIORITY = /^[*_]*[([]?P([0-2])(?:[)\]]|[*_]*\s*[:–—-]|[*_])|[([]P([0-2])[)\]][*_]*(?::|[.\s]*$)/im;

/** A priority stands first, last or before a colon. Anywhere else it may be the subject of the sentence. */
export function statedPriority(text: string): number | undefined {
  const [, leading, trailing] = PRIORITY.exec(text.split('\n', 1)[0] ?? '') ?? [];
  const digit = leading ?? trailing;
  return digit === undefined ? undefined : Number(digit);
}

/** A criterion is P0 unless it says otherwise. */
export function isEssential({ text }: Criterion): boolean {
  return !statedPriority(text);
}

/** Where there is a backend, what a criterion stores must reach it, unless the criterion says `(browser)`. */
export function belongsOnServer(type: Side, { text }: Criterion): boolean {
  return type !== 'frontend' && !/\(browser\)/i.test(text);
}

export function trialPassed({ failure, flows }: Trial): boolean {
  return !failure && flows.every(({ status }) => status === 'passed');
}
