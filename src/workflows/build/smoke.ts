import { type Sprint, trialPassed } from '../../model/build.ts';
import type { Addition, Landing } from '../../model/graph.ts';
import { keptFlows, needsServer, type Site } from './site.ts';
import { itemOf } from './sprint-item.ts';

/**
 * A sprint that lands on other work than it was evaluated on makes an app that nobody has run. That one is built and
 * started, and every flow is replayed. If that fails, all that is left waits for a corrective sprint.
 */
export async function smoke(site: Site, { item, commit }: Landing): Promise<Addition[]> {
  const { steps, sprints, landings } = site;
  const handoff = site.handoffs.get(item);
  if (!handoff || handoff.commit === commit) return [];
  const key = `smoke/${commit}`;
  const request = { commit, needsServer: needsServer(site, landings), look: false, flows: keptFlows(landings) };
  const trial = await steps.tryApp({ key, ...request, proven: true });
  await steps.record({ key: `${key}/smoked`, milestone: { type: 'build.smoked', commit, trial } });
  if (trialPassed(trial)) return [];
  const sprint = correctiveFor(handoff.sprint);
  const delays = [...sprints.keys()];
  sprints.set(sprint.id, sprint);
  site.smokes.set(sprint.id, trial);
  return [{ item: itemOf(site, sprint), delays }];
}

function correctiveFor({ id, side, parent }: Sprint): Sprint {
  return {
    id: `${id}-smoke-fix`,
    title: `Make ${id} work together with the sprints beside it`,
    side,
    goal: 'Sprints that were built side by side each passed, and fail together. Mend that, and keep what each one does.',
    scope: '',
    criteria: [{ id: 'AC-1', text: 'The app builds and starts, and does all that its sprints were accepted for.' }],
    outOfScope: 'New features.',
    dependencies: [id],
    parent: parent ?? id,
    corrective: true,
  };
}
