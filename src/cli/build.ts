import { Fault } from '../model/fault.ts';
import { loadConfig } from '../project/config.ts';
import { resolveSettings } from '../project/settings.ts';
import type { Repository } from '../workspace/repository.ts';
import { hasCommits, repositoryAt, startRepository } from './build/new-repository.ts';
import { type BuildFlags, prepare } from './build/prepare.ts';
import { isOnlyPlanned, subjectOf } from './build/subject.ts';
import { say } from './output.ts';
import { launch } from './run/launch.ts';

export async function run(brief: string | undefined, flags: BuildFlags): Promise<number> {
  const found = await repositoryAt(process.cwd());
  const root = found?.root ?? process.cwd();
  const { id, title, source } = subjectOf(root, brief, flags);
  const repository = found && (await hasCommits(found)) ? found : await firstCommit(root, flags);
  const resume = flags.resume || (!flags.fresh && isOnlyPlanned(root, id));
  return launch(
    repository,
    { id, kind: 'build', title, command: ['build', id], prepare },
    { ...flags, ...source, resume },
  );
}

/** All that can be wrong with the input is found first, so that a refusal leaves the folder as it was. */
async function firstCommit(root: string, flags: BuildFlags): Promise<Repository> {
  resolveSettings(loadConfig(root), flags, { root, folder: '' });
  if (flags.base) throw new Fault('invalid', `--base ${flags.base} names nothing: there is no commit here yet.`);
  const repository = await startRepository(root);
  say(flags, 'Made a git repository here, with a first commit of what the folder holds.');
  return repository;
}
