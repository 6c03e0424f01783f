import { type Delivery, FIRST_COMMIT } from '../../model/build.ts';
import { commandsAt } from '../../workspace/commands.ts';
import { resolveCommit } from '../../workspace/commits.ts';
import { GitError } from '../../workspace/repository.ts';
import type { StepContext } from '../context.ts';

export async function deliver(
  { commit, checkOut }: { commit: string; checkOut: boolean },
  context: StepContext,
): Promise<Delivery> {
  const [commands, checkedOut] = await Promise.all([
    commandsAt(context.workspace, commit),
    checkOut && moveCheckout(context, commit),
  ]);
  return { commands, checkedOut };
}

/** Only in a repository that holds nothing but our own first commit, and only if that overwrites nothing of the person's. */
async function moveCheckout({ workspace: { repository }, emit }: StepContext, commit: string): Promise<boolean> {
  if ((await resolveCommit(repository, 'HEAD')) === commit) return true;
  const parentsAndSubject = await repository.git(['log', '-1', '--no-show-signature', '--format=%P%s', 'HEAD', '--']);
  if (parentsAndSubject !== FIRST_COMMIT) return false;
  try {
    await repository.git(['merge', '--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', commit]);
    return true;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    emit({ type: 'notice', level: 'warning', text: `The app is not checked out here. ${error.stderr}` });
    return false;
  }
}
