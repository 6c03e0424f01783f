import { gatherEvidence, measureBase } from '../../evidence/gather.ts';
import type { Evidence } from '../../model/evidence.ts';
import { Fault } from '../../model/fault.ts';
import type { Move, Patch } from '../../model/graph.ts';
import { commitMessageOf, ITEM_TRAILER, type Item, type Profile } from '../../model/item.ts';
import { commandsAt } from '../../workspace/commands.ts';
import { commitTree, treeOf } from '../../workspace/commits.ts';
import { applyChange } from '../../workspace/merge.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { evidenceContext, type StepContext } from '../context.ts';

/** The trailer tells players' work from a person's. */
const STACKED = `Work that has not landed yet\n\n${ITEM_TRAILER}: none`;

export async function stack(
  { onto, patches }: { onto: string; patches: Patch[] },
  context: StepContext,
): Promise<string | null> {
  const { repository } = context.workspace;
  let top = onto;
  for (const patch of patches) {
    const { tree, conflicts } = await applyChange(repository, patch, top);
    if (conflicts.length > 0) return null;
    top = await commitTree(repository, { tree, parents: [top], message: STACKED });
  }
  await context.workspace.keep(top);
  return (await installs(context, top)) ? top : null;
}

export async function move(input: Patch & { item: Item; onto: string }, { workspace }: StepContext): Promise<Move> {
  const { item, onto } = input;
  const { repository } = workspace;
  const { tree, conflicts, remarks } = await applyChange(repository, input, onto);
  const commit = await keptCommit(workspace, item, tree, [onto]);
  const [baseTree, ontoTree] = await Promise.all([treeOf(repository, input.base), treeOf(repository, onto)]);
  // When another item has made the very same change, this one still gets its commit, an empty one.
  return { commit, conflicts, remarks, settled: ontoTree === baseTree || ontoTree === tree };
}

export function checkTogether({ item, base, commit }: Patch & { item: Item }, context: StepContext): Promise<Evidence> {
  const request = { base, commit, itemId: item.id, mode: item.mode, profile: togetherProfile(item.profile) };
  return gatherEvidence(evidenceContext(context), { ...request, moved: true });
}

/** What a change itself must bring, such as new tests, was shown on its own base. Other work can only break things. */
export function togetherProfile({ tests }: Pick<Profile, 'tests'>): Profile {
  return { tests, newTests: 'skip', coverage: 'skip', architecture: false, planAudit: false };
}

export async function join(
  { item, commit, parents }: { item: Item; commit: string; parents: string[] },
  { workspace }: StepContext,
): Promise<string> {
  return keptCommit(workspace, item, await treeOf(workspace.repository, commit), parents);
}

async function keptCommit(workspace: Workspace, item: Item, tree: string, parents: string[]): Promise<string> {
  const commit = await commitTree(workspace.repository, { tree, parents, message: commitMessageOf(item) });
  await workspace.keep(commit);
  return commit;
}

/** Two manifests or lockfiles can merge cleanly and not install, and a base that does not install stops the run. */
async function installs(context: StepContext, commit: string): Promise<boolean> {
  if (!(await commandsAt(context.workspace, commit)).setup) return true;
  try {
    await measureBase(evidenceContext(context), commit);
    return true;
  } catch (error) {
    if (error instanceof Fault && error.kind === 'environment') return false;
    throw error;
  }
}
