import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { BuildMode, BuildPlan } from '../../model/build.ts';
import { buildStateOf } from '../../model/build-state.ts';
import { Fault } from '../../model/fault.ts';
import { progressOf } from '../../model/graph-progress.ts';
import type { Item } from '../../model/item.ts';
import type { Role } from '../../model/settings.ts';
import { type RunState, runInputOf } from '../../model/state.ts';
import { locally } from '../../runs/engine.ts';
import { runFolder } from '../../runs/read.ts';
import { buildSteps } from '../../steps/build/steps.ts';
import { type BuildInput, runBuild } from '../../workflows/build/build.ts';
import { isContinuous } from '../../workflows/build/modes.ts';
import type { Preparation, PreparedRun, RunFlags } from '../run/definition.ts';
import { readSpec } from './subject.ts';
import { createTrail, SPEC_FILE, save } from './trail.ts';

export interface BuildFlags extends RunFlags {
  brief?: string;
  spec?: string;
  mode?: BuildMode;
  maxParallel?: number;
  planOnly?: boolean;
}

export async function prepare(given: Preparation<BuildFlags>): Promise<PreparedRun> {
  const { flags, settings, blobs, resumed } = given;
  const plan = await planOf(given);
  if (plan && resumed) checkMode(plan, resumed);
  const trail = createTrail(blobs);
  const building: Role[] = flags.planOnly ? [] : ['player', 'coach'];
  const escalate = settings.agents.escalate !== undefined;
  let commands = plan?.commands;
  return {
    items: plan && resumed ? withSpec(plan, resumed) : [],
    // With a spec, the planner is called only if a contract needs revising.
    roles: plan ? building : ['planner', ...building],
    notices: plan && warnings(plan, given).map((text) => ({ level: 'warning', text })),
    watch(run) {
      trail.watch(run);
      run.subscribe((event) => {
        if (event.type === 'build.planned') commands = event.plan.commands;
      });
    },
    engine: locally(
      buildSteps(() => commands),
      (steps, state) => runBuild(steps, { ...inputOf(state, flags), plan, escalate }),
    ),
    finish: trail.finish,
  };
}

/** From the person's file, or else the run's own `spec.md`, as it now reads. Undefined until the planner has written one. */
async function planOf({ repository, flags, blobs, resumed }: Preparation<BuildFlags>): Promise<BuildPlan | undefined> {
  const recorded = resumed && buildStateOf(resumed).plan;
  const own = recorded && join(runFolder(repository.root, resumed.id), SPEC_FILE);
  if (own && !existsSync(own)) save(own, await blobs.get(recorded.document));
  const file = flags.spec && existsSync(flags.spec) ? flags.spec : (own ?? flags.spec);
  if (!file) return undefined;
  const { spec, text } = readSpec(file);
  return { ...spec, mode: flags.mode ?? spec.mode, document: await blobs.put(text) };
}

function checkMode(plan: BuildPlan, resumed: RunState): void {
  const earlier = buildStateOf(resumed).plan;
  const begun = [...resumed.items.values()].some(({ startedAt }) => startedAt);
  if (!earlier || !begun || isContinuous(earlier) === isContinuous(plan)) return;
  throw new Fault(
    'invalid',
    `${resumed.id} began in ${earlier.mode} mode, and cannot go on in ${plan.mode}. Pass --fresh to start again.`,
  );
}

/** A changed spec is a change to every sprint that is under way, so each is checked again. */
function withSpec({ document }: BuildPlan, resumed: RunState): Item[] {
  const earlier = buildStateOf(resumed).plan?.document;
  const open = [...resumed.items.values()].filter(({ landed, item }) => !landed && item.description === earlier);
  return earlier === document ? [] : open.map(({ item }) => ({ ...item, description: document }));
}

/** What the person asked for, and will not get. */
function warnings({ sprints, mode }: BuildPlan, { flags, resumed }: Preparation<BuildFlags>): string[] {
  const before = (resumed && buildStateOf(resumed).plan?.sprints) ?? [];
  const earlier = new Map(before.map(({ id, criteria }) => [id, JSON.stringify(criteria)]));
  const late = sprints.filter(
    ({ id, criteria }) => resumed?.items.get(id)?.landed && JSON.stringify(criteria) !== earlier.get(id),
  );
  const serial = (flags.maxParallel ?? 1) > 1 && mode !== 'sprint-team';
  return [
    ...late.map(({ id }) => `${id} has landed, so its new criteria are not built. Put them in a new sprint.`),
    ...(serial ? [`--max-parallel has no effect in ${mode} mode. Add --mode sprint-team.`] : []),
  ];
}

function inputOf(
  state: RunState,
  { brief = '', mode, maxParallel, planOnly = false }: BuildFlags,
): Omit<BuildInput, 'escalate'> {
  const { plan, sprints } = buildStateOf(state);
  const begun = [...sprints.values()];
  return {
    ...runInputOf(state),
    ...{ brief, mode, maxParallel, planOnly, progress: progressOf(state) },
    earlier: {
      plan,
      items: [...state.items.keys()],
      contracts: begun.flatMap(({ contracts }) => contracts),
      handoffs: begun.flatMap(({ handoff }) => handoff ?? []),
    },
  };
}
