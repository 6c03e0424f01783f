import { Fault } from '../model/fault.ts';
import { oneLine } from '../model/text.ts';
import { loadFeature } from '../project/feature.ts';
import { shortId } from '../project/ids.ts';
import { locally } from '../runs/engine.ts';
import { runFolder } from '../runs/read.ts';
import type { Run } from '../runs/run.ts';
import { planSteps } from '../steps/plan.ts';
import { resultOf } from '../views/result.ts';
import { paint, plain, section } from '../views/style.ts';
import { describeCost } from '../views/words.ts';
import { runPlan, WRITTEN } from '../workflows/plan.ts';
import { openUsersRepository } from '../workspace/repository.ts';
import { drawFeature } from './feature/drawing.ts';
import type { Standings } from './feature/selection.ts';
import type { PreparedRun, RunFlags } from './run/definition.ts';
import { replacedRun } from './run/earlier-run.ts';
import { launch } from './run/launch.ts';

export async function run(argument: string, flags: RunFlags): Promise<number> {
  const description = argument.trim();
  if (!description) throw new Fault('invalid', 'Describe the feature: autobuild plan "what it should do".');
  const repository = await openUsersRepository(process.cwd());
  const id = shortId(description, 'PLAN');
  const prepared: PreparedRun = {
    items: [],
    roles: ['planner'],
    engine: locally(planSteps, (steps, { base }) => runPlan(steps, { description, commit: base })),
    present: (ended) => present(repository.root, ended),
  };
  // Asking again goes on with planning that was cut short, and otherwise makes a new plan.
  const earlier = replacedRun(runFolder(repository.root, id));
  const cutShort = earlier && ['running', 'interrupted', 'budget'].includes(earlier.outcome);
  return launch(
    repository,
    {
      id,
      kind: 'plan',
      title: oneLine(description, 72),
      command: ['plan', description],
      prepare: async () => prepared,
    },
    { ...flags, ...(cutShort ? { resume: true } : { fresh: true }) },
  );
}

/** The feature as `feature` will read it. */
function present(root: string, { results, state }: Run): { text: string; json: object } | undefined {
  const written = results.get(WRITTEN) as { id: string } | undefined;
  if (!written) return undefined;
  const feature = loadFeature(root, root, written.id);
  const standings: Standings = new Map(feature.tasks.map(({ id, manual }) => [id, manual ? 'manual' : 'open']));
  const { text, json } = drawFeature(feature, standings);
  const files = [feature.file, ...feature.tasks.map(({ file }) => file)].map((file) => plain(`  ${file}`));
  const lines = [
    '',
    text,
    ...section(`Written, for you to read and edit (${describeCost(state.ledger.run)})`, files),
    ...section('Next', [`  ${paint('cyan', `autobuild feature ${feature.id}`)}`]),
  ];
  const { kind, outcome, agentCalls, costUsd } = resultOf(state);
  return { text: lines.join('\n'), json: { ...json, kind, outcome, run: state.id, agentCalls, costUsd } };
}
