import { Fault } from '../model/fault.ts';
import type { Item } from '../model/item.ts';
import type { Role } from '../model/settings.ts';
import { type RunState, runInputOf } from '../model/state.ts';
import { guidanceFor } from '../project/guidance.ts';
import type { Task } from '../project/task.ts';
import { locally } from '../runs/engine.ts';
import { coreSteps } from '../steps/core.ts';
import { paint, plain } from '../views/style.ts';
import { runTask, type TaskInput } from '../workflows/task.ts';
import { openUsersRepository, type Repository } from '../workspace/repository.ts';
import { takeUpDivergence } from './complete/divergence.ts';
import { printResult } from './output.ts';
import { placed } from './run/cluster.ts';
import type { Preparation, PreparedRun, RunFlags } from './run/definition.ts';
import { resolveBase, settingsFor } from './run/host.ts';
import { launch } from './run/launch.ts';
import { itemOfTask, type TaskFlags, taskNamed, taskTypeOf, withNotesAsCriteria } from './run/task-item.ts';

interface Flags extends RunFlags, TaskFlags {
  ablation?: boolean;
  dryRun?: boolean;
}

const ABLATION_BANNER = 'ABLATION MODE: one turn, with no feedback and no review. Whatever comes of it is unverified.';

export async function run(argument: string, flags: Flags): Promise<number> {
  const repository = await openUsersRepository(process.cwd());
  const task = await taskNamed(repository.root, argument);
  if (flags.dryRun) return describe(repository, task, flags);
  if (task.manual) {
    throw new Fault(
      'invalid',
      `${task.id} is for a person to do: see implementation_mode, task_type and autobuild.enabled in ${task.file}.`,
    );
  }
  const { id, title, options } = task;
  return launch(
    repository,
    {
      id,
      kind: 'task',
      title,
      command: ['task', argument],
      base: options.baseBranch,
      prepare: (given) => prepare(task, given),
    },
    flags,
  );
}

async function prepare(task: Task, given: Preparation<Flags>): Promise<PreparedRun> {
  const { repository, flags, settings, blobs, resumed } = given;
  const lateNotes = (resumed?.steering ?? []).filter(({ reopens }) => reopens).map(({ note }) => note);
  const criteria = withNotesAsCriteria(task.criteria, lateNotes);
  const defaults = { enablePreLoop: task.file !== undefined };
  const { item, log } = await itemOfTask(
    { ...task, criteria },
    { root: repository.root, flags, defaults, settings, blobs },
  );
  const ablation = flags.ablation === true;
  const roles: Role[] = ablation ? ['player'] : item.designFirst ? ['planner', 'player', 'coach'] : ['player', 'coach'];
  const inputOf = (state: RunState): TaskInput => ({
    ...runInputOf(state),
    item: state.items.get(item.id)?.item ?? item,
    ablation,
  });
  return placed(given, (state) => ({ kind: 'task', input: inputOf(state) }), {
    items: [ablation ? ablated(item) : item],
    roles,
    notices: [
      ...(ablation ? [{ level: 'warning', text: ABLATION_BANNER } as const] : []),
      ...task.notices.map((text) => ({ level: 'info', text }) as const),
      ...log,
    ],
    takeUp: takeUpDivergence,
    engine: locally(coreSteps, (steps, state) => runTask(steps, inputOf(state))),
  });
}

function ablated(item: Item): Item {
  return { ...item, designFirst: false, limits: { ...item.limits, maxTurns: 1, maxFixes: 0 } };
}

async function describe(repository: Repository, task: Task, flags: Flags): Promise<number> {
  const { root } = repository;
  // Only so that a mistake in the configuration or the flags is found now.
  settingsFor(repository, 'task', flags);
  if (flags.base) await resolveBase(repository, flags.base);
  const { id, title, file = null, criteria, notices } = task;
  const taskType = taskTypeOf(task, flags) ?? null;
  const { log } = await guidanceFor(root, task);
  const lines = [
    paint('bold', `${id}: ${title}`),
    plain(`  file: ${file ?? 'none'}\n  type: ${taskType ?? 'none, so missing tests and low coverage are questions'}`),
    ...criteria.map(
      (criterion) => `  ${paint('cyan', criterion.id)}  ${plain(criterion.text).replaceAll('\n', '\n      ')}`,
    ),
    ...[...notices, ...log.map(({ text }) => text)].map(plain),
  ];
  printResult(flags, lines.join('\n'), { id, title, file, taskType, criteria });
  return 0;
}
