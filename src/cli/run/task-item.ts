import type { Blobs } from '../../model/blobs.ts';
import { Fault } from '../../model/fault.ts';
import { type Criterion, DEFAULT_LIMITS, type Item, type Mode, type Section } from '../../model/item.ts';
import { profileOf, TASK_TYPES } from '../../model/profile.ts';
import type { Settings } from '../../model/settings.ts';
import { type Guidance, guidanceFor } from '../../project/guidance.ts';
import type { Task, TaskOptions } from '../../project/task.ts';
import { listRuns, readRun } from '../../runs/read.ts';
import { resolveTaskOrIssue } from '../github/task.ts';

/** The flags that `task` and `feature` apply to each task. */
export interface TaskFlags {
  maxTurns?: number;
  mode?: Mode;
  sdkTimeout?: number;
  enablePreLoop?: boolean;
  preLoop?: false;
  skipArchReview?: boolean;
  type?: string;
}

export interface ItemSource {
  root: string;
  flags: TaskFlags;
  /** What applies where neither a flag nor the task says. */
  defaults: TaskOptions;
  settings: Settings;
  blobs: Blobs;
}

/** A sentence, or a file outside `tasks/`, can be named again by the id that its run printed. */
export async function taskNamed(root: string, argument: string): Promise<Task> {
  try {
    return await resolveTaskOrIssue(root, process.cwd(), argument);
  } catch (error) {
    if (!(error instanceof Fault) || error.kind !== 'missing' || !listRuns(root).includes(argument)) throw error;
    const { kind, command, items } = readRun(root, argument);
    const source = items.get(argument)?.item.file ?? command[1];
    const task = kind === 'task' && source ? await resolveTaskOrIssue(root, root, source) : undefined;
    if (task?.id !== argument) throw error;
    return task;
  }
}

/** A task as an item, and what was chosen to guide its agents. */
export async function itemOfTask(
  task: Task,
  { root, flags, defaults, settings, blobs }: ItemSource,
): Promise<{ item: Item; log: Guidance['log'] }> {
  const options = { ...defaults, ...task.options };
  const profile = profileOf(taskTypeOf(task, flags));
  const { patterns, specialists, log } = await guidanceFor(root, task);
  const stored = async (text: string | undefined, heading?: string): Promise<Section[]> =>
    text ? [{ heading, blob: await blobs.put(text) }] : [];
  const item: Item = {
    id: task.id,
    title: task.title,
    description: await blobs.put(task.description),
    criteria: task.criteria,
    profile: { ...profile, architecture: profile.architecture && !(flags.skipArchReview ?? options.skipArchReview) },
    mode: flags.mode ?? options.mode ?? 'tdd',
    tags: task.tags,
    file: task.file,
    limits: {
      maxTurns: flags.maxTurns ?? options.maxTurns ?? DEFAULT_LIMITS.maxTurns,
      maxFixes: task.direct ? 0 : DEFAULT_LIMITS.maxFixes,
      timeoutSeconds: flags.sdkTimeout ?? options.sdkTimeout ?? DEFAULT_LIMITS.timeoutSeconds,
      escalate: settings.agents.escalate !== undefined,
    },
    designFirst: flags.enablePreLoop ?? flags.preLoop ?? options.enablePreLoop,
    briefing: {
      player: [
        ...(await stored(specialists.player?.text, 'Guidance for this kind of work')),
        ...(await stored(patterns)),
      ],
      coach: await stored(specialists.coach?.text, 'Guidance for this kind of review'),
    },
  };
  return { item, log };
}

/** A file may name any type, but a mistyped flag would silently weaken the gates. */
export function taskTypeOf(task: Pick<Task, 'taskType'>, { type }: TaskFlags): string | undefined {
  if (type === undefined) return task.taskType;
  if (TASK_TYPES.includes(type.toLowerCase())) return type.toLowerCase();
  throw new Fault('invalid', `--type ${type} is not a task type. Use one of: ${TASK_TYPES.join(', ')}.`);
}

/** Each note becomes one more criterion. */
export function withNotesAsCriteria(criteria: Criterion[], notes: string[]): Criterion[] {
  const all = [...criteria];
  for (const text of notes) {
    let position = all.length + 1;
    while (all.some(({ id }) => id === `AC-${position}`)) position++;
    all.push({ id: `AC-${position}`, text });
  }
  return all;
}
