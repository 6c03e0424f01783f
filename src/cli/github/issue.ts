import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import * as z from 'zod';
import { type Task, taskFromText } from '../../project/task.ts';
import { plain } from '../../views/style.ts';
import { ghJson } from './gh.ts';
import type { IssueAddress } from './issue-address.ts';

const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
/** They have no shape, and a model reads them as letters. */
const TAG_CHARACTERS = /[\u{e0000}-\u{e007f}]/gu;

const issueSchema = z.object({
  title: z.string(),
  body: z.string().nullish(),
  state: z.string().optional(),
  labels: z.array(z.object({ name: z.string() })).default([]),
});

/** Anyone can write an issue, so it is only ever text: it sets no option, and its comments are not read. */
export async function taskFromIssue(root: string, { url, repository, number }: IssueAddress): Promise<Task> {
  const issue = await ghJson(root, ['issue', 'view', url, '--json', 'title,body,state,labels'], issueSchema);
  const written = visible(issue.body ?? '');
  const body = withoutComments(written);
  const task = taskFromText({
    id: `GH-${repository
      .toLowerCase()
      .replace(/[^a-z\d]+/g, '-')
      .slice(0, 60)}-${number}`,
    title: visible(issue.title),
    body,
    tags: issue.labels.map(({ name }) => name),
  });
  const notices = [
    ...(issue.state === 'CLOSED' ? [`${url} is closed.`] : []),
    ...(body === written ? [] : ["The issue's HTML comments, which GitHub does not show, were left out."]),
  ];
  return { ...task, notices: [...task.notices, ...notices] };
}

function visible(text: string): string {
  return plain(text).replace(TAG_CHARACTERS, '');
}

/** The agents get what the person saw. A comment inside code is shown, and stays. */
function withoutComments(markdown: string): string {
  if (!markdown.includes('<!--')) return markdown;
  let text = markdown;
  for (const { position } of htmlIn(fromMarkdown(markdown)).reverse()) {
    const [start, end] = [position?.start.offset, position?.end.offset];
    text = text.slice(0, start) + text.slice(start, end).replace(COMMENT, '') + text.slice(end);
  }
  return text;
}

function htmlIn(node: Nodes): Nodes[] {
  if (node.type === 'html') return [node];
  return 'children' in node ? node.children.flatMap(htmlIn) : [];
}
