import { setTimeout } from 'node:timers/promises';
import { Fault } from '../model/fault.ts';
import { commitTree, isAncestor, treeOf } from '../workspace/commits.ts';
import { keepCommits } from '../workspace/kept.ts';
import { GitError, type GitOptions, type Repository } from '../workspace/repository.ts';

const TRIES = 3;
const COMMIT_FIELDS = new Set(['', 'base', 'commit', 'onto', 'head', 'parents']);
const PUSH = ['push', '--quiet', '--no-follow-tags', '--no-signed'];
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-prune', '--no-write-fetch-head', '--refmap=', '--stdin'];

/** One dispatch's refs on `origin`. A commit's ref is named by its id, so no attempt can overwrite another's. */
export interface Origin {
  /** Makes all of these reachable from one ref, and puts the branch on the first. */
  open(commits: [string, ...string[]]): Promise<void>;
  /** Fetches what `open` sent. */
  enter(commits: string[]): Promise<void>;
  send(commits: string[]): Promise<void>;
  fetch(commits: string[]): Promise<void>;
  /** Where the run's branch stands, fetched. Undefined once the dispatch is over. */
  head(): Promise<string | undefined>;
  /** Moves the branch only if it still stands on `base`. Doing it again after it has succeeded gives the same answer. */
  advance(base: string, commit: string): Promise<{ landed: boolean; head: string }>;
  clear(): Promise<void>;
}

/** What is fetched is kept under `refs/autobuild/<keeper>/`. */
export function openOrigin(repository: Repository, name: string, keeper: string): Origin {
  /** Commits that are here, and that any machine can fetch by name. */
  const known = new Set<string>();
  const [start, branch] = [refOf(name, 'start'), refOf(name, 'branch')];
  const commitRef = (commit: string): string => refOf(name, `commits/${commit}`);
  const unknown = (commits: string[]): string[] => [...new Set(commits)].filter((commit) => !known.has(commit));

  async function receive(refs: string[], commits: string[]): Promise<void> {
    if (commits.length === 0) return;
    await fetchRefs(repository, refs);
    await keepCommits(repository, keeper, commits);
    for (const commit of commits) known.add(commit);
  }

  async function head(): Promise<string | undefined> {
    const [commit] = (await persist(repository, ['ls-remote', 'origin', branch])).split('\t');
    if (commit && !known.has(commit)) {
      await fetchRefs(repository, [branch]);
      await keepCommits(repository, keeper, [commit]);
    }
    return commit || undefined;
  }

  return {
    head,
    async open(commits) {
      const [first] = commits;
      const tree = await treeOf(repository, first);
      const all = await commitTree(repository, { tree, parents: [...new Set(commits)], message: `Start of ${name}` });
      await pushRefs(repository, [`${all}:${start}`, `${first}:${branch}`]);
    },
    enter: (commits) => receive([start], commits),
    async send(commits) {
      const fresh = unknown(commits);
      if (fresh.length === 0) return;
      await pushRefs(
        repository,
        fresh.map((commit) => `${commit}:${commitRef(commit)}`),
      );
      for (const commit of fresh) known.add(commit);
    },
    fetch: (commits) => receive(unknown(commits).map(commitRef), unknown(commits)),
    async advance(base, commit) {
      try {
        await pushRefs(repository, [`--force-with-lease=${branch}:${base}`, `${commit}:${branch}`]);
        return { landed: true, head: commit };
      } catch (error) {
        const now = await head();
        if (!now || now === base) throw error;
        return { landed: await isAncestor(repository, commit, now), head: now };
      }
    },
    // No local ref matches, so all of them are pruned.
    clear: () => pushRefs(repository, ['--prune', `${refOf(name, 'none/*')}:${refOf(name, '*')}`]),
  };
}

export function refOf(name: string, path: string): string {
  return `refs/autobuild-cluster/${name}/${path}`;
}

/** The commits that a step's input or result names. */
export function commitsIn(value: unknown, field = ''): string[] {
  if (typeof value === 'string') return COMMIT_FIELDS.has(field) && /^[\da-f]{40,64}$/.test(value) ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((entry) => commitsIn(entry, field));
  return Object.entries(value ?? {}).flatMap(([name, entry]) => commitsIn(entry, name));
}

export async function requireOrigin(repository: Repository): Promise<void> {
  if (!(await repository.git(['config', '--get', 'remote.origin.url'], { allowExit: [1] }))) {
    const advice = 'Add one that every machine can push to: git remote add origin <url>';
    throw new Fault('invalid', `A cluster exchanges commits through origin, and this repository has none. ${advice}`);
  }
  await repository.git(['ls-remote', 'origin', 'HEAD']).catch((error: unknown) => {
    throw error instanceof GitError ? new Fault('unavailable', `Cannot reach origin: ${error.stderr}`) : error;
  });
}

export async function pushRefs(repository: Repository, refspecs: string[], options?: GitOptions): Promise<void> {
  await persist(repository, [...PUSH, 'origin', ...refspecs], options);
}

export async function fetchRefs(repository: Repository, refspecs: string[], options?: GitOptions): Promise<void> {
  await persist(repository, [...FETCH, 'origin'], { ...options, input: `${refspecs.join('\n')}\n` });
}

/** A network drops a call now and then, and two machines can meet at one ref's lock. */
async function persist(repository: Repository, args: string[], options?: GitOptions): Promise<string> {
  for (let tries = 1; ; tries++) {
    try {
      return await repository.git(args, options);
    } catch (error) {
      if (tries === TRIES) throw error;
      await setTimeout(200 * tries ** 2);
    }
  }
}
