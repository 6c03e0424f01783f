import { progressOf } from '../model/graph-progress.ts';
import type { Item } from '../model/item.ts';
import type { Role } from '../model/settings.ts';
import { type RunState, runInputOf } from '../model/state.ts';
import { type Feature, loadFeature } from '../project/feature.ts';
import { locally } from '../runs/engine.ts';
import { runFolder } from '../runs/read.ts';
import { featureSteps } from '../steps/graph/smoke.ts';
import { type FeatureInput, runFeature } from '../workflows/feature.ts';
import { openUsersRepository, type Repository } from '../workspace/repository.ts';
import { drawFeature } from './feature/drawing.ts';
import { itemsOfFeature } from './feature/items.ts';
import { parallelOf, type Standing, type Standings, standingsOf } from './feature/selection.ts';
import { watchFeatureFile } from './feature/status-file.ts';
import { printResult } from './output.ts';
import { placed } from './run/cluster.ts';
import type { Preparation, PreparedRun, RunFlags } from './run/definition.ts';
import { replacedRun } from './run/earlier-run.ts';
import { settingsFor } from './run/host.ts';
import { launch } from './run/launch.ts';
import type { TaskFlags } from './run/task-item.ts';

interface Flags extends RunFlags, TaskFlags {
  stopOnFailure?: boolean;
  task?: string;
  maxParallel?: number;
  earlyStart?: boolean;
  dryRun?: boolean;
}

export async function run(argument: string, flags: Flags): Promise<number> {
  const repository = await openUsersRepository(process.cwd());
  const feature = loadFeature(repository.root, process.cwd(), argument);
  const { id, name, file, options } = feature;
  const earlier = flags.fresh ? undefined : replacedRun(runFolder(repository.root, id));
  if (flags.dryRun) return describe(repository, feature, flags, earlier);
  return launch(
    repository,
    {
      id,
      kind: 'feature',
      title: name,
      command: ['feature', argument === id ? id : file],
      base: options.baseBranch,
      prepare: (given) => prepare(feature, given),
    },
    // Going on is the safe answer when nothing failed and nothing was cut short, as after `--task`.
    earlier?.outcome === 'approved' ? { ...flags, resume: true } : flags,
  );
}

async function prepare(feature: Feature, given: Preparation<Flags>): Promise<PreparedRun> {
  const { repository, flags, settings, blobs, resumed } = given;
  const { root } = repository;
  const standings = await standingsOf(repository, feature, flags, resumed);
  const source = { root, flags, settings, blobs, defaults: feature.options };
  const { items, corrective, log } = await itemsOfFeature(feature, source, resumed);
  const open = items.filter(({ id }) => (standings.get(id) ?? 'open') === 'open');
  const roles: Role[] = [
    ...(open.some(({ designFirst }) => designFirst) ? (['planner'] as const) : []),
    'player',
    'coach',
  ];
  const inputOf = (state: RunState): FeatureInput =>
    featureInput(state, { feature, standings, flags, items, corrective });
  return placed(given, (state) => ({ kind: 'feature', input: inputOf(state) }), {
    // What has landed stays as it was built.
    items: items.filter(({ id }) => standings.get(id) !== 'landed'),
    roles,
    notices: [...feature.notices.map((text) => ({ level: 'info', text }) as const), ...log],
    watch: (started) => watchFeatureFile(started, root, feature, standings),
    engine: locally(featureSteps, (steps, state) => runFeature(steps, inputOf(state))),
  });
}

function featureInput(
  state: RunState,
  read: { feature: Feature; standings: Standings; flags: Flags; items: Item[]; corrective: Item },
): FeatureInput {
  const { feature, standings, flags, items, corrective } = read;
  const having = (...wanted: Standing[]): Feature['tasks'] =>
    feature.tasks.filter(({ id }) => wanted.includes(standings.get(id) ?? 'open'));
  const waves = Object.fromEntries(having('open', 'landed').map(({ id, wave }) => [id, wave]));
  return {
    ...runInputOf(state),
    progress: progressOf(state),
    items: items.flatMap(({ id }) => (standings.get(id) === 'completed' ? [] : (state.items.get(id)?.item ?? []))),
    completed: having('completed').flatMap(({ id }) => (state.items.get(id)?.landed ? [] : id)),
    unfinished: [...state.items].flatMap(([id, { landed }]) => (landed ? [] : id)),
    underWay: [...state.items].flatMap(([id, { outcome }]) => (outcome === 'running' ? id : [])),
    manual: having('manual').map(({ id }) => id),
    only: flags.task,
    maxParallel: parallelOf(feature, flags),
    earlyStart: flags.earlyStart ?? true,
    stopOnFailure: flags.stopOnFailure ?? true,
    smoke: { gates: feature.smokeGates, waves, corrective },
  };
}

async function describe(
  repository: Repository,
  feature: Feature,
  flags: Flags,
  earlier: RunState | undefined,
): Promise<number> {
  // Only so that a mistake in the configuration or the flags is found now.
  settingsFor(repository, 'feature', flags);
  const standings = await standingsOf(repository, feature, flags, earlier);
  const { text, json } = drawFeature(feature, standings, flags);
  printResult(flags, text, json);
  return 0;
}
