import { Fault } from '../model/fault.ts';
import { isAncestor, resolveCommit } from '../workspace/commits.ts';
import type { Repository } from '../workspace/repository.ts';

const USUAL_NAMES = ['main', 'master', 'trunk', 'develop'];

/** Where `head` left `ref`, or the default branch. Work that has landed there since is no part of the change. */
export async function findBase(repository: Repository, head: string, ref: string | undefined): Promise<string> {
  const refs = ref === undefined ? await defaultBranches(repository) : [ref];
  const tips = await Promise.all(refs.map((name) => resolveCommit(repository, name)));
  if (ref !== undefined && !tips[0]) {
    throw new Fault(
      'invalid',
      `--base ${ref} is not a commit here. Check the name, or run \`git fetch\`${await unshallow(repository)}.`,
    );
  }
  if (tips.length === 0) {
    throw new Fault(
      'invalid',
      `There is no default branch to compare with. Name one with --base REF, or run \`git fetch origin main:main\`${await unshallow(repository)}.`,
    );
  }
  const found = await Promise.all(
    tips.map((tip) => repository.git(['merge-base', tip ?? head, head], { allowExit: [1] })),
  );
  // On the default branch itself, the change is what its remote does not have yet.
  const [first, second] = found.some((base) => base && base !== head)
    ? found.filter((base) => base && base !== head)
    : found.filter(Boolean);
  if (!first) {
    const remedy = (await unshallow(repository))
      ? 'This clone is shallow: run `git fetch --unshallow`.'
      : 'Name another with --base REF.';
    throw new Fault('invalid', `The change has no merge base with ${refs[0]}. ${remedy}`);
  }
  return second && (await isAncestor(repository, first, second)) ? second : first;
}

/** The default branch here and on the remote, as far as they exist. */
async function defaultBranches(repository: Repository): Promise<string[]> {
  const [listing, configured] = await Promise.all([
    repository.git(['for-each-ref', '--format=%(refname) %(symref)', 'refs/heads', 'refs/remotes/origin']),
    repository.git(['config', 'init.defaultBranch'], { allowExit: [1] }),
  ]);
  const targets = new Map(listing.split('\n').map((line) => line.split(' ') as [string, string]));
  const remoteDefault = targets.get('refs/remotes/origin/HEAD')?.replace('refs/remotes/origin/', '');
  const refsOf = (name: string): string[] =>
    [`refs/heads/${name}`, `refs/remotes/origin/${name}`].filter((full) => targets.has(full));
  return [remoteDefault ?? '', ...USUAL_NAMES, configured].map(refsOf).find((refs) => refs.length > 0) ?? [];
}

/** What to add to a remedy that needs history. */
export async function unshallow(repository: Repository): Promise<string> {
  const shallow = (await repository.git(['rev-parse', '--is-shallow-repository'])) === 'true';
  return shallow ? ' (this clone is shallow, so first run `git fetch --unshallow`)' : '';
}
