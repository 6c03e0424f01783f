import type { Contracted, Evaluation, Handoff, Sprint } from '../../model/build.ts';
import type { Decision } from '../../model/decision.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Steps } from '../../model/steps.ts';
import { oneLine } from '../../model/text.ts';
import { attempt, type Turn } from '../attempt.ts';
import type { Lane } from '../graph/lane.ts';
import type { ItemEnding } from '../graph/messages.ts';
import { type ItemResult, type Job, keyOf } from '../item.ts';
import { negotiate, split } from './contract.ts';
import { evaluate } from './evaluate.ts';
import { directionOf, hasStalled } from './pass-rules.ts';
import { keptFlows, landedIn, needsServer, type Site } from './site.ts';
import { briefedItem, itemOf } from './sprint-item.ts';

type Terms = Pick<Contracted, 'contract' | 'review' | 'draft' | 'splitOff'>;

/** What a sprint has to show under one contract. */
interface Progress {
  turn: number;
  evaluations: Evaluation[];
  /** What the player last said. */
  summary: string;
  notes: string[];
}

/** Agree a contract, and take turns until it lands. On a stall, split off what fails and go on with the rest. */
export async function conductSprint(site: Site, lane: Lane, draft: Sprint): Promise<ItemEnding> {
  const progress: Progress = { turn: 0, evaluations: [], summary: '', notes: [] };
  let { job } = lane;
  let terms = await firstTerms(site, job, draft);
  while (!('kind' in terms)) {
    const { contract, splitOff } = terms;
    await announce(site, lane, job, terms);
    const item = briefedItem(site, contract, job.base);
    const result = await takeTurns(site, lane, { ...job, item }, contract, progress);
    if (result.outcome !== 'stalled' && result.outcome !== 'max_turns') return result;
    const scored = result.decisions.at(-1)?.verdict !== undefined;
    const parts = scored && split(contract, progress.evaluations, splitId(site, terms));
    if (!parts) return { outcome: 'escalated', reason: `Nothing can be split off. ${result.reason}` };
    job = reducedJob(lane.job, result, progress.turn + 1, splitOff.length + 1);
    progress.evaluations = [];
    terms = await agree(site, job, { contract: parts.reduced, draft, splitOff: [...splitOff, parts.moved] });
  }
  return { outcome: terms.kind === 'blocked' ? 'blocked' : 'error', reason: terms.summary };
}

/** A revision does not replay what came before it, and a contract stands for as long as its draft does. */
async function firstTerms(site: Site, job: Job, draft: Sprint): Promise<Terms | Decision> {
  const last = site.contracts.findLast(
    ({ item, revision }) => item === draft.id && revision < (job.revision?.number ?? 0),
  );
  if (last && JSON.stringify(last.draft) === JSON.stringify(draft)) return last;
  return agree(site, job, { contract: draft, draft, splitOff: last?.splitOff ?? [] });
}

/** An id that no other sprint has, and the same one on a replay. */
function splitId({ contracts, sprints }: Site, { contract, splitOff }: Terms): string {
  const recorded = contracts.findLast(({ item }) => item === contract.id)?.splitOff[splitOff.length];
  for (let number = 1; !recorded; number++) {
    const id = `${contract.id}-split${number > 1 ? number : ''}`;
    if (!sprints.has(id)) return id;
  }
  return recorded.id;
}

async function agree(site: Site, job: Job, terms: Terms): Promise<Terms | Decision> {
  const { contract } = terms;
  if (site.plan.mode === 'continuous-lite' || contract.corrective) return terms;
  const item = briefedItem(site, contract, job.base);
  const settled = await negotiate(site.steps, contract, { key: `${keyOf(job)}/contract`, item, commit: job.base });
  return 'kind' in settled ? settled : { ...terms, ...settled };
}

async function announce(site: Site, lane: Lane, job: Job, { contract, review, draft, splitOff }: Terms): Promise<void> {
  const { steps, sprints } = site;
  const key = `${keyOf(job)}/contract`;
  const terms = { contract, review, draft, splitOff, revision: job.revision?.number ?? 0 };
  await steps.record({ key: `${key}/agreed`, milestone: { type: 'sprint.contracted', item: contract.id, ...terms } });
  await steps.record({ key: `${key}/item`, milestone: { type: 'item.planned', item: itemOf(site, contract) } });
  for (const sprint of splitOff) {
    if (!sprints.has(sprint.id)) sprints.set(sprint.id, sprint);
    await lane.add({ item: itemOf(site, sprint), follows: contract.id });
  }
}

/** The work is evaluated as it stands, since what is left of its contract was met. */
function reducedJob({ item, revision }: Job, { base, commit, notes }: ItemResult, turn: number, splits: number): Job {
  const number = revision?.number ?? 0;
  const start = { number, turn, begin: 'recheck', base, commit, notes, extraTurns: 0 } as const;
  return { item, base, phase: `reduced-${splits}`, revision: start };
}

function takeTurns(site: Site, lane: Lane, job: Job, contract: Sprint, progress: Progress): Promise<ItemResult> {
  const play: Steps['play'] = async (input) => {
    const played = await site.steps.play(input);
    if (played.status === 'done' && (input.purpose === 'implement' || !progress.summary))
      progress.summary = played.summary;
    return played;
  };
  return lane.run(job, {
    async attempt(turn) {
      const work = await attempt({ ...site.steps, play }, turn);
      Object.assign(progress, { turn: turn.number, notes: work.notes });
      return work;
    },
    judge: (turn, evidence) => judgeTurn(site, contract, progress, turn, evidence),
    stalled: (decisions) => hasStalled(contract.side, decisions),
  });
}

async function judgeTurn(
  site: Site,
  sprint: Sprint,
  progress: Progress,
  turn: Turn,
  evidence: Evidence,
): Promise<Decision> {
  const { steps } = site;
  const landed = landedIn(site, evidence.base);
  const round = {
    steps,
    sprint,
    turn,
    evidence,
    needsServer: needsServer(site, landed),
    kept: keptFlows(landed),
    type: site.plan.type,
    rounds: progress.evaluations,
  };
  const { decision, evaluation } = await evaluate(round);
  if (!evaluation) return decision;
  const milestone = { type: 'sprint.evaluated', item: sprint.id, turn: turn.number, evaluation } as const;
  await steps.record({ key: `${turn.key}/evaluated`, milestone });
  if (decision.kind === 'approved') {
    const handoff = handoffOf(sprint, progress, evaluation);
    await steps.record({ key: `${turn.key}/handed`, milestone: { type: 'sprint.handed', item: sprint.id, handoff } });
    site.handoffs.set(sprint.id, handoff);
  }
  if (decision.kind !== 'feedback' || !decision.verdict) return decision;
  progress.evaluations.push(evaluation);
  const direction = { heading: 'The kind of change that is wanted', text: directionOf(sprint, progress.evaluations) };
  return { ...decision, feedback: { ...decision.feedback, advice: [...(decision.feedback?.advice ?? []), direction] } };
}

function handoffOf(
  sprint: Sprint,
  { summary, notes }: Progress,
  { commit, trial, criteria, flows }: Evaluation,
): Handoff {
  const limitations = criteria.filter(({ met }) => !met).map(({ id, text }) => `${id}: ${oneLine(text, 400)}`);
  const requests = [...new Set(flows.flatMap((result) => result.requests ?? []))];
  return { sprint, commit, start: trial.start, summary, notes, limitations, requests };
}
