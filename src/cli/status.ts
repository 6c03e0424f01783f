import { existsSync } from 'node:fs';
import { messageOf } from '../model/fault.ts';
import type { RunState } from '../model/state.ts';
import { count, oneLine } from '../model/text.ts';
import { listOverviews } from '../runs/overview.ts';
import { readRun, runFolder, unattended } from '../runs/read.ts';
import { describeStep, stepsByItem } from '../views/live.ts';
import { type RunResult, resultOf } from '../views/result.ts';
import { dollars, paint, plain, section } from '../views/style.ts';
import { summaryOf } from '../views/summary.ts';
import { markOf, resumeCommand } from '../views/words.ts';
import { resolveCommit } from '../workspace/commits.ts';
import { openUsersRepository, type Repository } from '../workspace/repository.ts';
import { type CommonFlags, printResult } from './output.ts';
import { fromAfar } from './run/cluster.ts';

export async function run(id: string | undefined, flags: CommonFlags): Promise<number> {
  const repository = await openUsersRepository(process.cwd());
  if (id === undefined) {
    const runs = listOverviews(repository.root, resultOf);
    const lines = runs.map((entry) => ('view' in entry ? row(entry.view, flags) : paint('yellow', entry.problem)));
    const results = runs.map((entry) =>
      'view' in entry ? entry.view : { id: entry.id, outcome: 'error', message: entry.problem },
    );
    printResult(flags, lines.join('\n') || 'No runs yet. Start one with `autobuild task`.', { runs: results });
    return 0;
  }
  const state = readRun(repository.root, id);
  const caveat = await catchUp(repository.root, state);
  const steps = [...stepsByItem(state)].map(([item = '', step]) =>
    plain(`  ${item}  ${describeStep(step, Date.now())}`),
  );
  const details = flags.verbose ? await worktreeDetails(repository, state) : [];
  printResult(
    flags,
    [summaryOf(state), ...section('Under way', steps), ...section('Worktree', details), ...caveat].join('\n'),
    resultOf(state),
  );
  return 0;
}

/** With no client attached, the journal of a run on a cluster is behind, so the server is asked for the rest. */
async function catchUp(root: string, state: RunState): Promise<string[]> {
  const dispatch = unattended(root, state);
  if (!dispatch) return [];
  const problems = await fromAfar()
    .then(({ peek }) => peek(state, dispatch))
    .then(
      () => [],
      (error: unknown) => [`${messageOf(error)} This is the run as it was last seen.`],
    );
  const lines = [...problems, `Its branch and files arrive here with: ${resumeCommand(state)}`];
  return section(
    'No client is attached',
    lines.map((line) => `  ${plain(line)}`),
  );
}

function row({ id, kind, title, outcome, turns, costUsd, worktree }: RunResult, { verbose }: CommonFlags): string {
  const cost = costUsd === null ? 'unknown' : dollars(costUsd);
  const cells = [
    kind.padEnd(7),
    outcome.padEnd(11),
    count(turns, 'turn').padEnd(8),
    cost.padStart(7),
    oneLine(title, 50),
  ];
  const place = verbose && existsSync(worktree) ? `\n    ${paint('dim', worktree)}` : '';
  return `${markOf(outcome)} ${paint('bold', id.padEnd(18))}  ${plain(cells.join('  '))}${place}`;
}

async function worktreeDetails(repository: Repository, { id, worktree, branch, base }: RunState): Promise<string[]> {
  const tip = await resolveCommit(repository, `refs/heads/${branch}`);
  const changes = tip ? await repository.git(['diff', '--stat', '--no-ext-diff', base, tip]) : '';
  return [
    `path: ${worktree}${existsSync(worktree) ? '' : ' (not there)'}`,
    `branch: ${branch}${tip ? ` at ${tip.slice(0, 10)}` : ' (not there)'}`,
    `base: ${base.slice(0, 10)}`,
    `journal, prompts and logs: ${runFolder(repository.root, id)}`,
    ...changes.split('\n').filter(Boolean),
  ].map((line) => `  ${plain(line)}`);
}
