import { Fault } from '../../model/fault.ts';
import { abridge } from '../../model/text.ts';
import { gitAsPerson } from '../../workspace/as-person.ts';
import { isAncestor, resolveCommit } from '../../workspace/commits.ts';
import type { Repository } from '../../workspace/repository.ts';

/** Under it, each branch as we last pushed it. A tracking ref would not do, because any fetch moves that. */
const PUSHED = 'refs/autobuild-pushed';

export interface Remotes {
  all: string[];
  /** The one to push to. */
  own: string;
}

export async function findRemotes(repository: Repository): Promise<Remotes> {
  const [listed, preferred] = await Promise.all([
    repository.git(['remote']),
    repository.git(['config', 'remote.pushDefault'], { allowExit: [1] }),
  ]);
  const all = listed.split('\n').filter(Boolean);
  const own = [preferred, 'origin', ...(all.length === 1 ? all : [])].find((name) => all.includes(name));
  if (own) return { all, own };
  throw new Fault(
    'environment',
    'There is no remote to push to. Add one with `git remote add origin URL`, or set remote.pushDefault.',
  );
}

/** A resumed task replaces its commit, so a push may replace our own last one. It never replaces anyone else's. */
export async function push(repository: Repository, remote: string, branch: string, tip: string): Promise<void> {
  const [ref, record] = [`refs/heads/${branch}`, `${PUSHED}/${branch}`];
  const last = await resolveCommit(repository, record);
  const lease = last && !(await isAncestor(repository, last, tip)) && (await isOnRemote(repository, remote, ref));
  const args = [
    'push',
    '--no-follow-tags',
    ...(lease ? [`--force-with-lease=${ref}:${last}`] : []),
    '--',
    remote,
    `${tip}:${ref}`,
  ];
  const { failed, all } = await asPerson(repository, args);
  if (failed) {
    const advice = /\[rejected\]/.test(all)
      ? `\n${remote} has commits on it that autobuild did not push. Bring them into ${branch} first.`
      : '';
    throw new Fault('environment', `${branch} could not be pushed:\n${abridge(all, 2000)}${advice}`);
  }
  await repository.git(['update-ref', record, tip]);
}

/** A branch is often deleted once its pull request has been closed. */
async function isOnRemote(repository: Repository, remote: string, ref: string): Promise<boolean> {
  return !(await asPerson(repository, ['ls-remote', '--exit-code', '--', remote, ref])).failed;
}

/** Git LFS needs the person's hooks, and git's words are matched, so they must be in English. */
function asPerson(repository: Repository, args: string[]): ReturnType<typeof gitAsPerson> {
  return gitAsPerson(repository, args, { LC_ALL: 'C' });
}
