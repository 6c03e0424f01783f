import * as z from 'zod';
import { Fault } from '../../model/fault.ts';
import { headOf, type RunState } from '../../model/state.ts';
import { count } from '../../model/text.ts';
import { resolveCommit } from '../../workspace/commits.ts';
import type { Repository } from '../../workspace/repository.ts';
import { changedPaths, unseenPaths } from '../report/paths.ts';
import { redactorOf } from '../report/redactor.ts';
import { descriptionOf, withDescription } from './description.ts';
import { gh, ghJson } from './gh.ts';
import { inert } from './markdown.ts';
import { findRemotes, push, type Remotes } from './push.ts';

const MAX_TITLE = 200;
const FIELDS = 'url,state,body,headRefOid,isCrossRepository,headRepositoryOwner';
const owner = z.object({ login: z.string() });
const pullSchema = z.object({
  url: z.string(),
  state: z.string().default('OPEN'),
  body: z.string().default(''),
  headRefOid: z.string().optional(),
  isCrossRepository: z.boolean().default(false),
  headRepositoryOwner: owner.nullish(),
});

type Pull = z.infer<typeof pullSchema>;

interface Proposal {
  remotes: Remotes;
  tip: string;
  title: string;
  body: string;
  /** What the person should know of what gets published. */
  remarks: string[];
}

/** What happened, for a person and for a program. */
interface Proposed {
  lines: string[];
  json: object;
}

/** Pushes a run's branch, and opens its pull request or brings the open one up to date. */
export async function openPullRequest(
  repository: Repository,
  state: RunState,
  { dryRun }: { dryRun?: boolean },
): Promise<Proposed> {
  const { root } = repository;
  const { branch, target } = state;
  const proposal = await propose(repository, state);
  const { remotes, tip, title, body, remarks } = proposal;
  const result = (line: string, json: object): Proposed => ({
    lines: [...remarks, line],
    json: { target, remote: remotes.own, ...json },
  });
  if (dryRun) {
    const line = `Would push ${branch} to ${remotes.own}, and open or update a pull request:\n\n${title}\n\n${body}\n`;
    return result(line, { title, body });
  }
  // Asked before the push, so that nothing is published when gh is missing or not logged in.
  const fork = await forkOwner(repository, remotes);
  const pulls = await pullsOf(root, branch, fork).catch((error: unknown): Pull[] => {
    if (!(error instanceof Fault) || error.kind !== 'environment') throw error;
    // gh itself refuses to open a second one.
    remarks.push(`Could not look for an earlier pull request: ${error.message}`);
    return [];
  });
  const merged = pulls.find((pull) => pull.state === 'MERGED' && pull.headRefOid === tip);
  if (merged) return result(`Its pull request has been merged: ${merged.url}`, { url: merged.url });
  await push(repository, remotes.own, branch, tip);
  const open = pulls.find((pull) => pull.state === 'OPEN');
  const url = open ? await update(root, open, body) : await create(root, state, proposal, fork);
  return result(`Pushed ${branch}, and ${open ? 'updated' : 'opened'} ${url}`, { url });
}

async function propose(repository: Repository, state: RunState): Promise<Proposal> {
  const [remotes, found] = await Promise.all([
    findRemotes(repository),
    resolveCommit(repository, `refs/heads/${state.branch}`),
  ]);
  const tip = found ?? headOf(state);
  const files = await changedPaths(repository, state.base, tip);
  if (files.length === 0)
    throw new Fault('environment', `${state.branch} holds no change, so there is nothing to propose.`);
  const [unseen, unpublished] = await Promise.all([
    unseenPaths(repository, state, tip, files),
    repository.git(['rev-list', '--count', state.base, '--not', '--remotes', '--']).then(Number),
  ]);
  const redact = redactorOf(repository, state);
  return {
    ...{ remotes, tip, title: inert(redact(state.title), MAX_TITLE) || state.id },
    body: descriptionOf(state, { tip, unseen, redact }),
    remarks:
      unpublished > 0 ? [`The branch stands on ${count(unpublished, 'commit')} of yours that no remote had.`] : [],
  };
}

/** Whose fork the branch goes to, when gh opens pull requests in another remote's repository. */
async function forkOwner(repository: Repository, { all, own }: Remotes): Promise<string | undefined> {
  if (all.length === 1) return undefined;
  const address = await repository.git(['config', `remote.${own}.url`]);
  const login = /([\w.-]+)\/[\w.-]+\/?$/.exec(address)?.[1];
  const base = await ghJson(repository.root, ['repo', 'view', '--json', 'owner'], z.object({ owner }));
  return sameLogin(login, base.owner.login) ? undefined : login;
}

/** Someone else's fork may have a branch of the same name. */
async function pullsOf(root: string, branch: string, fork: string | undefined): Promise<Pull[]> {
  const pulls = await ghJson(
    root,
    ['pr', 'list', '--head', branch, '--state', 'all', '--json', FIELDS],
    z.array(pullSchema),
  );
  return pulls.filter((pull) => (fork ? sameLogin(pull.headRepositoryOwner?.login, fork) : !pull.isCrossRepository));
}

async function create(
  root: string,
  { branch, target, outcome }: RunState,
  { title, body }: Proposal,
  fork: string | undefined,
): Promise<string> {
  const place = ['--head', fork ? `${fork}:${branch}` : branch, ...(target ? ['--base', target] : [])];
  const draft = outcome === 'approved' || outcome === 'done' ? [] : ['--draft'];
  const printed = await gh(root, ['pr', 'create', ...place, ...draft, '--title', title, '--body-file', '-'], body);
  return printed.trim().split('\n').at(-1) ?? '';
}

async function update(root: string, pull: Pull, description: string): Promise<string> {
  const body = withDescription(pull.body, description);
  if (body !== pull.body) await gh(root, ['pr', 'edit', pull.url, '--body-file', '-'], body);
  return pull.url;
}

function sameLogin(one: string | undefined, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
}
