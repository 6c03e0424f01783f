import type { Gate } from '../model/evidence.ts';
import type { FeatureSteps, SmokeCommand } from '../model/feature.ts';
import type { Addition, Landing } from '../model/graph.ts';
import type { Progress } from '../model/graph-progress.ts';
import { type Item, withBriefing } from '../model/item.ts';
import { oneLine } from '../model/text.ts';
import type { GraphRules } from './graph/input.ts';

/** A feature's smoke gates, and what is needed to add a task that mends one. */
export interface Smoke {
  gates: (SmokeCommand & { afterWaves: number[] })[];
  /** The wave of each task that this run builds. */
  waves: Record<string, number>;
  /** A corrective task, but for its id and its criteria. */
  corrective: Item;
}

/**
 * A gate runs once its wave and all earlier ones have landed. When it fails, a corrective task is added, and every
 * task of a later wave waits for it.
 */
export function smokeAfterWaves(
  steps: FeatureSteps,
  { gates, waves, corrective }: Smoke,
  progress: Progress,
): GraphRules['afterLanding'] {
  const open = new Map<number, Set<string>>();
  for (const [id, wave] of Object.entries(waves).sort(([, one], [, other]) => one - other))
    open.set(wave, (open.get(wave) ?? new Set()).add(id));

  function finishedWaves({ item }: Landing): number[] {
    open.get(waves[item] ?? 0)?.delete(item);
    const finished = [];
    for (const [wave, ids] of open) {
      if (ids.size > 0) break;
      open.delete(wave);
      finished.push(wave);
    }
    return finished;
  }

  async function failuresOn(commit: string, commands: SmokeCommand[]): Promise<Failure[]> {
    const failures = [];
    for (const smoke of commands) {
      const gate = await runSmoke(steps, smoke, `smoke/${commit}`, { commit });
      if (gate.status === 'fail') failures.push({ smoke, gate });
    }
    return failures;
  }

  return async (landing, landings, head): Promise<Addition[]> => {
    const finished = finishedWaves(landing);
    const due = gates.flatMap(({ afterWaves, ...smoke }) =>
      afterWaves.some((wave) => finished.includes(wave)) ? smoke : [],
    );
    const found = await failuresOn(landing.commit, due);
    const id = `${corrective.id}-${landings.length}`;
    // Before a resume, the person may have mended it on the branch by hand.
    const unmended = found.length > 0 && head !== landing.commit && !progress.landed.some(({ item }) => item === id);
    const failures = unmended
      ? await failuresOn(
          head,
          found.map(({ smoke }) => smoke),
        )
      : found;
    if (failures.length === 0) return [];
    return [
      {
        item: correctiveFor({ ...corrective, id, budgetOf: landing.item }, failures),
        delays: [...open.values()].flatMap((ids) => [...ids]),
      },
    ];
  };
}

/** The same steps, in which a corrective task's gates include the smoke commands that it is to mend. */
export function withSmokeGates(steps: FeatureSteps, item: Item | Corrective): FeatureSteps {
  if (!('smoke' in item)) return steps;
  const check: FeatureSteps['check'] = async (input) => {
    const { key, turn, commit } = input;
    const evidence = await steps.check(input);
    if (evidence.gates.some(({ status }) => status === 'fail')) return evidence;
    const gates = [...evidence.gates];
    for (const smoke of item.smoke) gates.push(await runSmoke(steps, smoke, `${key}/smoke`, { item, turn, commit }));
    return { ...evidence, gates };
  };
  return new Proxy(steps, { get: (all, name: keyof FeatureSteps) => (name === 'check' ? check : all[name]) });
}

interface Corrective extends Item {
  smoke: SmokeCommand[];
}

interface Failure {
  smoke: SmokeCommand;
  gate: Gate;
}

/** The key holds the command, so that one that the person has corrected runs again on a resume. */
function runSmoke(
  steps: FeatureSteps,
  smoke: SmokeCommand,
  key: string,
  subject: { commit: string; item?: Item; turn?: number },
): Promise<Gate> {
  return steps.smoke({ ...smoke, ...subject, key: `${key}/${JSON.stringify(smoke)}` });
}

function correctiveFor(template: Item, failures: Failure[]): Item {
  const item: Corrective = {
    ...template,
    worktree: { name: template.id },
    smoke: failures.map(({ smoke }) => smoke),
    criteria: failures.map(({ smoke }, at) => ({
      id: `AC-${at + 1}`,
      text: `\`${oneLine(smoke.command, 2000)}\` exits with ${smoke.expectedExit}, because its cause is mended and not because it checks less.`,
    })),
  };
  const outputs = failures.flatMap(({ gate: { message, output } }) => [
    { heading: 'What failed', text: message },
    ...(output ? [{ heading: 'What it printed', blob: output }] : []),
  ]);
  return withBriefing(item, 'player', outputs);
}
