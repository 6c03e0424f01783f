import { Fault } from '../../model/fault.ts';
import { resolveCommit } from '../../workspace/commits.ts';
import { GitError, type Repository } from '../../workspace/repository.ts';

/** Most pull requests need only the first, and a large repository's whole history is slow to fetch. */
const DEPTHS = ['--depth=100', '--depth=2000', '--unshallow'];

/** Fetches enough of a shallow clone to tell where HEAD left `base`, a branch or a whole commit id. Returns its ref. */
export async function deepen(repository: Repository, base: string): Promise<string> {
  const isCommit = /^[0-9a-f]{40,64}$/.test(base);
  const branch = base.replace(/^origin\//, '');
  const ref = isCommit ? base : `refs/remotes/origin/${branch}`;
  const head = (await resolveCommit(repository, 'HEAD')) ?? 'HEAD';
  for (const depth of DEPTHS) {
    const shallow = (await repository.git(['rev-parse', '--is-shallow-repository'])) === 'true';
    if ((await resolveCommit(repository, ref)) && (!shallow || (await meet(repository, ref)))) break;
    const wanted = [isCommit ? base : `+refs/heads/${branch}:${ref}`, ...(shallow ? [head] : [])];
    await repository
      .git(['fetch', '--quiet', '--no-tags', ...(shallow ? [depth] : []), 'origin', '--', ...wanted])
      .catch((error: unknown) => {
        if (!(error instanceof GitError)) throw error;
        const advice = 'Check that it is a branch or a whole commit id, or check out with `fetch-depth: 0`.';
        throw new Fault('invalid', `The base ${base} could not be fetched. ${advice}\n${error.stderr}`);
      });
  }
  return ref;
}

/** Whether both histories are here all the way down to where they meet. One that is cut off could hide a nearer point. */
async function meet(repository: Repository, ref: string): Promise<boolean> {
  const meeting = await repository.git(['merge-base', 'HEAD', ref], { allowExit: [1] });
  return meeting !== '' && !(await repository.git(['rev-list', '--max-parents=0', 'HEAD', ref, `^${meeting}`, '--']));
}
