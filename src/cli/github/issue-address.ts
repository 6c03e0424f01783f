export interface IssueAddress {
  /** Without what a browser adds, such as a comment's anchor. */
  url: string;
  repository: string;
  number: string;
}

/** On any host, for GitHub Enterprise. */
const ISSUE = /^(https:\/\/[\w.-]+(?::\d+)?\/[\w.-]+\/([\w.-]+)\/issues\/(\d{1,12}))\/?(?:[?#]\S*)?$/i;

export function issueAddressOf(argument: string): IssueAddress | undefined {
  const [, url, repository = '', number = ''] = ISSUE.exec(argument.trim()) ?? [];
  return url ? { url, repository, number } : undefined;
}
