import type { Decision } from '../../model/decision.ts';
import { DEFAULT_LIMITS, type Item, type Profile, type Section } from '../../model/item.ts';
import { bestReading, type Iteration, type LoopPlan } from '../../model/loop.ts';
import { describeIteration, describeMetric, describeSignal } from '../../model/loop-words.ts';
import { abridge, bullets, fenced, oneLine } from '../../model/text.ts';
import type { Turn } from '../attempt.ts';
import { keyOf } from '../item.ts';
import { announce, bestCommit, type Loop } from './progress.ts';
import type { Trial } from './trial.ts';

const RECENT_SETBACKS = 8;
const RECENT_NOTES = 30;

/** Tests that passed must still pass, and nothing more is asked. */
export const NO_NEW_TESTS: Profile = {
  tests: 'if-any',
  newTests: 'skip',
  coverage: 'skip',
  architecture: false,
  planAudit: false,
};

/** What a mode asks of one experiment. */
export interface Brief {
  /** The first word of its commit. */
  type: string;
  /** The player's instructions, a file in `agents/prompts/`. */
  prompt: string;
  criterion: string;
  profile?: Profile;
  maxFixes?: number;
  protect?: string[];
  context?: Section[];
  worktree?: Item['worktree'];
}

export function itemIdOf(number: number): string {
  return `EXP-${number}`;
}

/** Where experiments are written, so that the run's own branch never holds work that was not kept. */
export function trialWorktree({ input }: Loop): NonNullable<Item['worktree']> {
  return { name: `${input.id}-trial` };
}

/** Announces an experiment, or takes up the one that a resume interrupted. */
export async function beginExperiment(loop: Loop, number: number, idea: string, brief: Brief): Promise<Turn> {
  const id = itemIdOf(number);
  const item = loop.input.announced[id] ?? itemOf(loop, id, idea, brief);
  await loop.steps.record({ key: `${id}/planned`, milestone: { type: 'item.planned', item } });
  const revision = loop.input.revisions[id];
  const base = brief.worktree ? loop.input.base : bestCommit(loop);
  const { commit = base, begin } = revision ?? {};
  return { item, key: keyOf({ item, revision }), number, base, commit, begin, notes: loop.notes.slice(-RECENT_NOTES) };
}

/** Ends the item for good, so that no resume reopens it. */
export async function closeItem(
  { steps }: Loop,
  { turn, status, reason, decision }: Trial,
  key: string,
  kept: boolean,
): Promise<void> {
  const item = turn.item.id;
  const kind = kept ? 'approved' : 'skipped';
  const final: Decision = { kind, summary: reason ?? decision?.summary ?? status, verdict: decision?.verdict };
  await steps.record({
    key: `${key}/decided`,
    milestone: { type: 'turn.decided', item, turn: turn.number, decision: final },
  });
  await steps.record({
    key: `${key}/ended`,
    milestone: { type: 'item.ended', item, outcome: kind, reason, landed: true },
  });
}

export async function logIteration(
  loop: Loop,
  trial: Trial,
  key: string,
  more: Partial<Iteration> = {},
): Promise<void> {
  const { turn, work, status, reason, reading, comparison, redTest, decision } = trial;
  const minorIssues = decision?.verdict?.issues.filter(({ severity }) => severity === 'minor');
  const finding =
    status === 'confirmed' || status === 'refuted' ? [`Hypothesis ${status}: ${turn.item.title}. ${reason}`] : [];
  const iteration: Iteration = {
    ...{ id: turn.item.id, number: turn.number, description: turn.item.title, status, reason },
    ...{ reading, comparison, redTest },
    commit: work.commit === work.base ? undefined : work.commit,
    review: decision && (decision.kind === 'approved' ? 'pass' : 'fail'),
    minorIssues: minorIssues?.map(({ message }) => oneLine(message, 400)),
    notes: [...work.notes.filter((note) => !loop.notes.slice(-RECENT_NOTES).includes(note)), ...finding],
    ...more,
  };
  await announce(loop, `${key}/logged`, { type: 'loop.iterated', iteration });
  if (!iteration.branch) remember(loop, iteration);
}

/** Takes in what later players should hear of an iteration. */
export function remember({ state, notes, setbacks }: Loop, iteration: Iteration): void {
  notes.push(...iteration.notes);
  if (iteration.status === 'discard' || iteration.status === 'crash')
    setbacks.push(describeIteration(state.plan.signal, iteration));
}

/** `perf(parser): cache the tokens` */
export function subjectOf(type: string, { scope, mode }: LoopPlan, idea: string): string {
  const named = scope[0]?.split('/').filter((part) => /^[\w-][\w.-]*$/.test(part));
  return `${type}(${named?.at(-1)?.replace(/\..*/, '') ?? mode}): ${idea}`;
}

function itemOf(loop: Loop, id: string, idea: string, brief: Brief): Item {
  const { plan } = loop.state;
  const { metric, output } = bestReading(loop.state);
  const now = metric === undefined ? '' : `\n\nNow: ${describeMetric(plan.signal, metric)}`;
  const shared = [{ heading: 'The signal', text: fenced(describeSignal(plan.signal)) + now }, ...(brief.context ?? [])];
  const player = [
    { prompt: brief.prompt },
    ...shared,
    ...(output ? [{ heading: 'What the signal prints now', blob: output }] : []),
    { heading: 'Recent experiments that were not kept', text: bullets(loop.setbacks.slice(-RECENT_SETBACKS)) },
  ];
  return {
    id,
    title: idea,
    description: loop.input.description,
    criteria: [{ id: 'AC-1', text: `${brief.criterion}: ${abridge(idea, 4000)}` }],
    profile: brief.profile ?? NO_NEW_TESTS,
    mode: 'tdd',
    tags: [],
    limits: { ...DEFAULT_LIMITS, maxTurns: 1, maxFixes: brief.maxFixes ?? 0 },
    briefing: { player, coach: [{ prompt: 'loop-review' }, ...shared] },
    worktree: brief.worktree ?? trialWorktree(loop),
    subject: subjectOf(brief.type, plan, idea),
    scope: plan.scope,
    protect: brief.protect ?? plan.protect,
  };
}
