import { readRun } from '../runs/read.ts';
import { claimRun } from '../runs/run.ts';
import { plain } from '../views/style.ts';
import { openUsersRepository } from '../workspace/repository.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { type CommonFlags, printResult } from './output.ts';
import { removeWorktrees } from './run/earlier-run.ts';

export async function run(id: string, flags: CommonFlags): Promise<number> {
  const repository = await openUsersRepository(process.cwd());
  const state = readRun(repository.root, id);
  const { release } = claimRun(repository, id);
  const workspace = openWorkspace(repository, state.settings.project, { runId: id });
  const removed = await removeWorktrees(workspace, state).finally(release);
  const lines = removed.map(
    ({ path, saved }) => `Removed ${path}.${saved ? ` What was not committed there is in commit ${saved}.` : ''}`,
  );
  const text = [...(lines.length ? lines : [`${id} has no worktree.`]), `Branch ${state.branch} stays.`].join('\n');
  printResult(flags, plain(text), { id, branch: state.branch, removed });
  return 0;
}
