import type { Decision, Feedback } from '../model/decision.ts';
import { type Evidence, failedGates } from '../model/evidence.ts';
import type { Item } from '../model/item.ts';
import type { Revision } from '../model/run.ts';
import type { Play, PlayInput, Steps } from '../model/steps.ts';

const PLAY_TRIES = 3;

/** An item's work so far. */
export interface Work {
  base: string;
  commit: string;
  /** What players have left for later ones. */
  notes: string[];
  evidence?: Evidence;
}

export interface Turn extends Work {
  item: Item;
  /** The start of the key of each of its steps. */
  key: string;
  number: number;
  feedback?: Feedback;
  begin?: Revision['begin'];
  escalated?: boolean;
}

/** Work that no gate failed has no decision yet: it is ready for the coach. */
export type Attempt = (Work & { evidence: Evidence; decision?: undefined }) | Decided;
export type Decided = Work & { decision: Decision };

/** Play, snapshot, check, and fix until no gate fails or the fixes run out. The base is measured meanwhile. */
export async function attempt(steps: Steps, turn: Turn): Promise<Attempt> {
  const { key, item, base } = turn;
  const [result] = await Promise.all([
    playAndFix(steps, turn),
    steps.measureBase({ key: `${key}/base`, item, base, vital: true }),
  ]);
  return result;
}

async function playAndFix(steps: Steps, turn: Turn): Promise<Attempt> {
  const { item, base, begin = 'play' } = turn;
  const maxFixes = begin === 'recheck' ? 0 : item.limits.maxFixes;
  let work: Work = { base, commit: turn.commit, notes: turn.notes, evidence: turn.evidence };
  let { feedback } = turn;
  let played: Play | undefined;
  for (let fixes = 0; ; fixes++) {
    const key = `${turn.key}/${fixes ? `fix-${fixes}` : 'play'}`;
    if (fixes > 0 || begin === 'play') {
      const purpose = fixes > 0 ? 'fix' : purposeOf(feedback);
      const { commit, notes } = work;
      played = await play(steps, turn, {
        key,
        purpose,
        base,
        commit,
        notes,
        feedback,
        conversation: played?.conversation,
      });
      const decision = surrender(played, work);
      work = { ...work, commit: played.commit, notes: [...new Set([...work.notes, ...played.notes])] };
      if (decision) return { ...work, decision };
    }
    const { commit, evidence: previous } = work;
    const evidence = await steps.check({ key: `${key}/check`, item, turn: turn.number, base, commit, previous });
    const decision = rejection(evidence);
    if (!decision) return { ...work, evidence };
    work = { ...work, evidence };
    if (fixes >= maxFixes) return { ...work, decision };
    // What the coach asked for still stands, and a player that cannot continue its conversation must see it.
    feedback = { ...decision.feedback, points: turn.feedback?.points, advice: turn.feedback?.advice };
  }
}

/** The decision on evidence in which a gate failed. No verdict can change it. */
export function rejection(evidence: Evidence): Decision | undefined {
  const gates = failedGates(evidence);
  if (gates.length === 0) return undefined;
  return { kind: 'feedback', summary: gates.map(({ message }) => message).join(' '), feedback: { gates } };
}

function purposeOf({ conflicts, gates, free }: Feedback = {}): PlayInput['purpose'] {
  if (conflicts?.length) return 'resolve';
  return free && gates?.length ? 'fix' : 'implement';
}

/** A call that broke before it wrote anything is made again, so that a flaky agent costs no turn. */
async function play(steps: Steps, turn: Turn, request: Omit<PlayInput, 'role' | 'item'>): Promise<Play> {
  const input = { ...request, role: 'player', item: turn.item, turn: turn.number, escalated: turn.escalated } as const;
  for (let tries = 1; ; tries++) {
    const conversation = tries === 1 ? input.conversation : undefined;
    const played = await steps.play({ ...input, key: `${input.key}/${tries}`, conversation });
    if (played.status !== 'broken' || played.commit !== input.commit || tries === PLAY_TRIES) return played;
  }
}

function surrender({ status, summary, alternatives, commit }: Play, before: Work): Decision | undefined {
  if (status === 'blocked') return { kind: 'blocked', summary: summary || 'The player gave no reason.', alternatives };
  if (status !== 'broken' || commit !== before.commit) return undefined;
  return { kind: 'error', summary: `The player broke off ${PLAY_TRIES} times without writing anything: ${summary}` };
}
