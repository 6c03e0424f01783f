import { count, oneLine } from '../../model/text.ts';
import type { Feature, FeatureTask } from '../../project/feature.ts';
import { MARKS, paint, plain } from '../../views/style.ts';
import { isFinished, parallelOf, type Standing, type Standings } from './selection.ts';

const REMARKS: Record<Standing, string> = {
  open: '',
  landed: 'landed',
  completed: 'completed',
  manual: 'for a person',
};

/** What `--dry-run` prints: the graph, wave by wave, with an arrow from what each task waits for. */
export function drawFeature(
  feature: Feature,
  standings: Standings,
  flags: { maxParallel?: number } = {},
): { text: string; json: object } {
  const maxParallel = parallelOf(feature, flags);
  const { id, name, file, tasks, waves, smokeGates, notices } = feature;
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const width = Math.max(...tasks.map((task) => task.id.length));
  const drawWave = (ids: string[], at: number): string[] => [
    '',
    paint('bold', `Wave ${at + 1}`),
    ...ids
      .flatMap((each) => byId.get(each) ?? [])
      .map((task, row) => {
        const branch = row === ids.length - 1 ? '└─' : '├─';
        return `  ${branch} ${drawTask(task, standings.get(task.id) ?? 'open', width)}`;
      }),
    ...smokeGates
      .filter(({ afterWaves }) => afterWaves.includes(at + 1))
      .map(({ command }) => `  then smoke: ${plain(oneLine(command))}`),
  ];
  const open = [...standings.values()].filter((standing) => standing === 'open').length;
  const lines = [
    paint('bold', `${id}: ${oneLine(name)}`),
    `${count(tasks.length, 'task')}, ${open} to build, ${maxParallel} at a time. A task waits only for those after its arrow.`,
    ...waves.flatMap((ids, at) => (ids.length > 0 ? drawWave(ids, at) : [])),
    ...(notices.length > 0 ? ['', ...notices.map(plain)] : []),
  ];
  const described = tasks.map((task) => ({
    id: task.id,
    title: task.title,
    file: task.file ?? null,
    taskType: task.taskType ?? null,
    dependencies: task.dependencies,
    wave: task.wave,
    status: standings.get(task.id),
    criteria: task.criteria,
  }));
  return { text: lines.join('\n'), json: { id, title: name, file, maxParallel, waves, tasks: described } };
}

function drawTask({ id, title, dependencies }: FeatureTask, standing: Standing, width: number): string {
  const cells = [
    paint('cyan', id.padEnd(width)),
    plain(oneLine(title, 60)),
    dependencies.length > 0 && paint('dim', `◄─ ${dependencies.join(', ')}`),
    standing !== 'open' && `${isFinished(standing) ? MARKS.pass : MARKS.question} ${REMARKS[standing]}`,
  ];
  return cells.filter(Boolean).join('  ');
}
