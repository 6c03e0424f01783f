import { resolveTask } from '../../project/find-task.ts';
import type { Task } from '../../project/task.ts';
import { issueAddressOf } from './issue-address.ts';

/** The task that an issue's URL, an id, a file or a sentence stands for. */
export async function resolveTaskOrIssue(root: string, cwd: string, argument: string): Promise<Task> {
  const issue = issueAddressOf(argument);
  return issue ? (await import('./issue.ts')).taskFromIssue(root, issue) : resolveTask(root, cwd, argument);
}
