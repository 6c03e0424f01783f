import type { Divergence } from '../../model/graph.ts';
import { progressOf } from '../../model/graph-progress.ts';
import { DEFAULT_LIMITS, type Item } from '../../model/item.ts';
import { profileOf } from '../../model/profile.ts';
import { headOf } from '../../model/state.ts';
import type { Run } from '../../runs/run.ts';
import type { Host } from '../../steps/context.ts';
import { worktreeOf } from '../../steps/worktrees.ts';

/** Notes in the run that its branch and its target no longer work together. Nothing moves until it is resumed. */
export async function recordDivergence(run: Run, host: Host, found: Omit<Divergence, 'item'>): Promise<void> {
  const earlier = run.state.milestones.filter((milestone) => milestone.type === 'run.diverged');
  const last = earlier.at(-1);
  if (last?.head === found.head && last.base === found.base) return;
  const item = await mergeItem(run, host, found.target, earlier.length + 1);
  await host.workspace.keep(found.commit);
  const result = { type: 'run.diverged', ...found, item };
  run.emit({ type: 'step.finished', step: 'record', key: `${item.id}/diverged`, result });
}

/** A task's run has one item, so that item moves onto the target and takes another turn. A graph adds an item. */
export async function takeUpDivergence(run: Run, { workspace }: Host): Promise<void> {
  const { state } = run;
  const { divergence } = progressOf(state);
  const task = state.items.get(state.id);
  if (divergence?.head !== headOf(state) || task?.outcome !== 'approved') return;
  const { base, commit, feedback, target } = divergence;
  const taken = task.turns.at(-1)?.number ?? 0;
  // The worktree first: its old files, taken for work on the new base, would undo what the target has gained.
  await worktreeOf(workspace, task.item).moveTo(commit);
  const number = (task.revision?.number ?? 0) + 1;
  const revision = { number, turn: taken + 1, begin: 'play', base, commit, feedback, extraTurns: taken } as const;
  run.emit({ type: 'item.revised', item: state.id, revision: { ...revision, notes: [], design: task.design } });
  run.emit({ type: 'notice', level: 'info', item: state.id, text: `${state.id} moves onto ${target} as it is now.` });
}

async function mergeItem({ state }: Run, { blobs }: Host, target: string, number: number): Promise<Item> {
  const id = `${state.id}-MERGE-${number}`;
  const description = `The work on "${state.title}" was finished and approved, part by part. Meanwhile ${target} moved on, and the two no longer work together. The change under review is all of that work on top of ${target}; what is new, and is to be judged, is how the two were brought together.`;
  const limits = [...state.items.values()][0]?.item.limits ?? DEFAULT_LIMITS;
  return {
    id,
    title: `Bring ${state.id} together with ${target}`,
    description: await blobs.put(description),
    criteria: [
      {
        id: 'AC-1',
        text: `What ${state.id} adds and what ${target} has gained both still work: neither was dropped to make the other fit.`,
      },
    ],
    profile: { ...profileOf('integration'), tests: 'if-any', planAudit: false },
    mode: 'standard',
    tags: [],
    limits: { ...limits, maxTurns: DEFAULT_LIMITS.maxTurns, maxFixes: DEFAULT_LIMITS.maxFixes },
  };
}
