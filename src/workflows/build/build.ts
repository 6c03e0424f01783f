import {
  type BuildMode,
  type BuildPlan,
  type Contracted,
  DROPPED,
  type Handoff,
  type Sprint,
} from '../../model/build.ts';
import type { BuildSteps } from '../../model/build-steps.ts';
import type { Progress } from '../../model/graph-progress.ts';
import type { Ending, RunInput } from '../../model/run.ts';
import type { Answer } from '../../model/steps.ts';
import { count } from '../../model/text.ts';
import { runGraph } from '../graph/graph.ts';
import type { GraphResult } from '../graph/input.ts';
import { insist } from '../insist.ts';
import { asEdited, DEFAULT_PARALLEL, sprintsOf, stageOf } from './modes.ts';
import type { Site } from './site.ts';
import { smoke } from './smoke.ts';
import { conductSprint } from './sprint.ts';
import { itemOf } from './sprint-item.ts';

export interface BuildInput extends RunInput {
  brief: string;
  /** Left out, the planner writes one from the brief. */
  plan?: BuildPlan;
  mode?: BuildMode;
  maxParallel?: number;
  planOnly: boolean;
  escalate: boolean;
  /** What earlier invocations did. */
  progress: Progress;
  earlier: { plan?: BuildPlan; items: string[]; contracts: Contracted[]; handoffs: Handoff[] };
}

/** Plan, run the sprints as a graph, and hand over. */
export async function runBuild(steps: BuildSteps, input: BuildInput): Promise<Ending> {
  const planned = input.plan ? { value: input.plan } : await askPlanner(steps, input);
  if (!('value' in planned)) {
    return {
      outcome: 'error',
      message: `The planner gave no usable plan in three tries. ${planned.problems.join(' ')}`,
    };
  }
  const splits = input.earlier.contracts.flatMap(({ splitOff }) => splitOff);
  const sprints = sprintsOf(planned.value, splits);
  const site = siteOf(steps, input, planned.value, [
    ...sprints,
    ...splits.map((each) => asEdited(each, planned.value)),
  ]);
  await announce(site, input, sprints);
  if (input.planOnly)
    return { outcome: 'done', message: `The spec has ${count(sprints.length, 'sprint')}. Nothing was built.` };
  if (sprints.some(({ side }) => side !== 'backend')) await steps.findBrowser({ key: `browser/${input.resumes}` });
  const result = await runSprints(site, input, sprints);
  const ending = endingOf(result);
  const key = `deliver/${input.resumes}`;
  const delivery = await steps.deliver({ key, commit: result.head, checkOut: ending.outcome === 'approved' });
  await steps.record({ key: `${key}/delivered`, milestone: { type: 'build.delivered', delivery } });
  return ending;
}

/** Three tries that all failed stay recorded, so each resume allows three more. */
async function askPlanner(steps: BuildSteps, { brief, base, mode, resumes }: BuildInput): Promise<Answer<BuildPlan>> {
  for (let round = 0; ; round++) {
    const request = { role: 'planner', purpose: 'spec', brief, commit: base, mode } as const;
    const answer = await insist(`spec/${round}`, (key, retry) => steps.spec({ ...request, key, retry }));
    if ('value' in answer || round >= resumes) return answer;
  }
}

function siteOf(steps: BuildSteps, input: BuildInput, plan: BuildPlan, sprints: Sprint[]): Site {
  const { id: runId, base, escalate, earlier } = input;
  return {
    ...{ steps, runId, base, plan, escalate, contracts: earlier.contracts, smokes: new Map(), landings: [] },
    sprints: new Map(sprints.map((sprint) => [sprint.id, sprint])),
    handoffs: new Map(earlier.handoffs.map((handoff) => [handoff.sprint.id, handoff])),
  };
}

/** Records the plan, when it is new or the person has changed it. */
async function announce(site: Site, { earlier, progress, resumes }: BuildInput, sprints: Sprint[]): Promise<void> {
  const { steps, plan } = site;
  if (earlier.plan?.document === plan.document && earlier.plan.mode === plan.mode) return;
  const key = `plan/${resumes}`;
  const landed = new Set(progress.landed.map(({ item }) => item));
  for (const sprint of sprints.filter(({ id }) => !landed.has(id))) {
    await steps.record({ key: `${key}/${sprint.id}`, milestone: { type: 'item.planned', item: itemOf(site, sprint) } });
  }
  for (const item of earlier.items.filter((id) => !site.sprints.has(id) && !landed.has(id))) {
    const milestone = { type: 'item.ended', item, outcome: 'skipped', reason: DROPPED } as const;
    await steps.record({ key: `${key}/${item}`, milestone });
  }
  // Last, so that a kill before it leaves all of this to be done again.
  await steps.record({ key, milestone: { type: 'build.planned', plan } });
}

function runSprints(site: Site, input: BuildInput, sprints: Sprint[]): Promise<GraphResult> {
  const maxParallel = site.plan.mode === 'sprint-team' ? (input.maxParallel ?? DEFAULT_PARALLEL) : 1;
  const items = sprints.map((sprint) => itemOf(site, sprint));
  const sprintOf = (id: string): Sprint => site.sprints.get(id) as Sprint;
  return runGraph(
    site.steps,
    { ...input, items, maxParallel, earlyStart: false, stopOnFailure: false, reviewsTakeSlots: true },
    {
      stageOf: ({ id }) => stageOf(sprintOf(id), sprints, maxParallel),
      conduct: (lane) => conductSprint(site, lane, sprintOf(lane.job.item.id)),
      afterLanding(landing, landings) {
        site.landings = [...landings];
        return smoke(site, landing);
      },
    },
  );
}

function endingOf({ endings, landings, pending }: GraphResult): Ending {
  const failed = [...endings].filter(([, { outcome }]) => outcome !== 'skipped');
  const [, worst] = failed.find(([, { outcome }]) => outcome === 'error') ?? failed[0] ?? [...endings][0] ?? [];
  if (!worst && pending.length > 0) {
    return { outcome: 'blocked', message: `These wait for each other: ${pending.join(', ')}. Check the spec's graph.` };
  }
  if (!worst) return { outcome: 'approved', message: `${count(landings.length, 'sprint')} passed and landed.` };
  const account = [...endings].map(([id, { outcome }]) => `${id} ${outcome}`).join(', ');
  return { outcome: worst.outcome, message: `${count(landings.length, 'sprint')} landed; ${account}.` };
}
