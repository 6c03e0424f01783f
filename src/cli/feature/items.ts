import { posix } from 'node:path';
import { succeeded } from '../../model/decision.ts';
import { type Item, type Section, withBriefing } from '../../model/item.ts';
import type { RunState } from '../../model/state.ts';
import { bullets, oneLine } from '../../model/text.ts';
import type { Feature } from '../../project/feature.ts';
import type { Guidance } from '../../project/guidance.ts';
import { type Task, taskFromText } from '../../project/task.ts';
import { type ItemSource, itemOfTask, withNotesAsCriteria } from '../run/task-item.ts';

const MAX_LISTED_TASKS = 50;
const CORRECTIVE_TURNS = 3;

interface FeatureItems {
  items: Item[];
  /** What a failed smoke gate's task is made from. */
  corrective: Item;
  log: Guidance['log'];
}

/** The feature's tasks, and one more for each note that was left on the run after it had ended. */
export async function itemsOfFeature(
  feature: Feature,
  source: ItemSource,
  resumed: RunState | undefined,
): Promise<FeatureItems> {
  const overview = await source.blobs.put(overviewOf(feature));
  const context: Section[] = [{ heading: 'The feature that this is part of', blob: overview }];
  const taskFolders = taskFoldersOf(feature);
  const items: Item[] = [];
  const log: Guidance['log'] = [];
  for (const task of withNotes(feature, resumed)) {
    const made = await itemOfTask(task, source);
    const item = withBriefing(withBriefing(made.item, 'player', context), 'coach', context);
    // A task may have a run of its own, and two features may use one id.
    const worktree = { name: `${feature.id}.${task.id}` };
    items.push({ ...item, dependencies: task.dependencies, taskFolders, worktree });
    log.push(...made.log);
  }
  const corrective = withBriefing(await correctiveOf(feature, source), 'player', context);
  return { items, log, corrective: { ...corrective, taskFolders } };
}

/** A folder outside `tasks/` may hold the project's own pages too. */
function taskFoldersOf({ tasks }: Feature): string[] {
  const folders = new Set(tasks.map(({ file = '' }) => posix.dirname(file)));
  return [...folders].filter((folder) => folder.startsWith('tasks/'));
}

/** A note on a run in which one task failed is about that task. Any other asks for new work. */
function withNotes(feature: Feature, resumed: RunState | undefined): Task[] {
  const notes = (resumed?.steering ?? []).filter(({ reopens }) => reopens).map(({ note }) => note);
  const earlier = [...(resumed?.items.values() ?? [])];
  const failed = earlier.filter(({ outcome, endedAt }) => endedAt && !succeeded(outcome) && outcome !== 'skipped');
  const tasks = new Map<string, Task>(feature.tasks.map((task) => [task.id, task]));
  let previous: string[] = [];
  for (const [at, note] of notes.entries()) {
    const id = `${feature.id}-NOTE-${at + 1}`;
    const holder = earlier.find(
      ({ item }) => item.criteria.some(({ text }) => text === note) && !item.id.includes('-NOTE-'),
    );
    const owner = holder ?? (failed.length === 1 ? failed[0] : undefined);
    const task = resumed?.items.has(id) ? undefined : tasks.get(owner?.item.id ?? '');
    if (task) tasks.set(task.id, { ...task, criteria: withNotesAsCriteria(task.criteria, [note]) });
    else {
      const criteria = withNotesAsCriteria([], [note]);
      tasks.set(id, {
        ...taskFromText({ id, title: oneLine(note, 72), body: note }),
        criteria,
        dependencies: previous,
      });
      previous = [id];
    }
  }
  return [...tasks.values()];
}

function overviewOf({ name, description, tasks }: Feature): string {
  const listed = tasks.length > MAX_LISTED_TASKS ? [] : tasks.map(({ id, title }) => `${id}: ${oneLine(title)}`);
  const division =
    'Each of its tasks is built and reviewed on its own. What another one covers is no part of this one.';
  return [oneLine(name), description.trim(), division, bullets(listed)].filter(Boolean).join('\n\n');
}

async function correctiveOf(feature: Feature, source: ItemSource): Promise<Item> {
  const title = `Mend the smoke gate of ${feature.id}`;
  const task = taskFromText({ id: `${feature.id}-SMOKE`, title, body: 'The tasks that have landed fail together.' });
  const { item } = await itemOfTask({ ...task, taskType: 'integration' }, source);
  return {
    ...withBriefing(item, 'player', [{ prompt: 'smoke-corrective' }]),
    // The smoke command is its test, in a project that has no others too.
    profile: { ...item.profile, tests: 'if-any' },
    mode: 'standard',
    designFirst: false,
    limits: { ...item.limits, maxTurns: Math.min(item.limits.maxTurns, CORRECTIVE_TURNS) },
  };
}
