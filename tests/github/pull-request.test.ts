import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { descriptionOf } from '../../src/cli/github/description.ts';
import { githubText } from '../../src/cli/github/markdown.ts';
import { oneLine } from '../../src/model/text.ts';
import { journalOf } from '../report/journal.ts';
import { commitFiles, createRepository, git } from '../support/repository.ts';
import { MENTION, withGitHub } from './stand-in.ts';

test("proposes from a fork, as a draft when forced, and never replaces another person's commits", async () => {
  const root = createRepository({ '.gitignore': '.guardkit\n' });
  const github = withGitHub(root);
  git(root, 'remote', 'rename', 'origin', 'upstream');
  git(root, 'remote', 'add', 'origin', github.remotes.me);
  const base = commitFiles(root, { 'unpushed.txt': '' });
  const run = journalOf(root, 'build', base, { target: 'main' });
  run.item('B1', commitFiles(root, { 'a.txt': 'a' }));
  run.end('stalled');
  const branch = 'autobuild/RUN-1';
  const moveBranch = (files) => git(root, 'branch', '-f', branch, commitFiles(root, files));
  const propose = () => github.run('complete', 'RUN-1', '--pr', '--force');
  const stranger = {
    url: 'theirs',
    state: 'OPEN',
    body: '',
    headRefName: branch,
    headRefOid: base,
    isCrossRepository: true,
  };
  github.change(({ pulls }) => pulls.push({ ...stranger, headRepositoryOwner: { login: 'other' } }));

  moveBranch({ 'by-hand.txt': '' });
  expect((await propose()).text).toContain('stands on 1 commit of yours that no remote had');
  const [, pull] = github.pulls();
  expect(pull).toMatchObject({ isDraft: true, headRepositoryOwner: { login: 'me' } });
  expect(pull.body).toMatch(/Stalled.*The branch has changed since, unchecked/s);

  github.change(({ pulls }) => Object.assign(pulls[1], { state: 'MERGED' }));
  expect((await propose()).text).toContain(`has been merged: ${pull.url}`);

  const theirs = commitFiles(root, { 'review.txt': '' });
  git(root, 'push', '-q', 'origin', `${theirs}:refs/heads/${branch}`);
  git(root, 'reset', '-q', '--hard', base);
  moveBranch({ 'rewritten.txt': '' });
  expect(await propose()).toMatchObject({
    code: 2,
    json: { message: expect.stringContaining('autobuild did not push') },
  });
  expect([git(github.remotes.me, 'rev-parse', branch), github.pulls().length]).toEqual([theirs, 2]);
});

test('the body of a large run fits, keeps what needs an eye, and holds no secret', () => {
  const run = journalOf(createRepository({}), 'feature', 'a');
  for (let index = 0; index < 400; index++) {
    const gates = index === 399 ? [{ name: 'tests', status: 'question', message: 'Is hunter2 right?' }] : [];
    run.item(`T-${index}`, 'b', { text: '語'.repeat(2000), gates });
  }
  const body = descriptionOf(run.end(), { tip: 'b', unseen: [], redact: (text) => text.replace('hunter2', '…') });
  expect(Buffer.byteLength(body)).toBeLessThan(65_536);
  expect(body).toMatch(/400 of 400 tasks approved.*Is … right\? \(T-399\).*more lines do not fit here.*-->$/s);
});

test('any text stays one paragraph of the same words, and refers to nobody', () => {
  const pieces = [...'@#1a|*_`<>[]()!-+=.~&\\$ \n', 'GH-', 'https://x.y', '&amp;', '<!--', '1. ', '---'];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces) }), (text) => {
      fc.pre(text.trim() !== '');
      const written = githubText(text);
      const { children } = fromMarkdown(written);
      expect(children).toMatchObject([{ type: 'paragraph', children: [{ type: 'text' }] }]);
      const read = children[0].children[0].value;
      expect(read.replaceAll('\u2060', '')).toBe(oneLine(text));
      expect(read).not.toMatch(MENTION);
      expect(written.replace(/\\./g, '')).not.toMatch(/[|$~]/);
    }),
    { seed: 1, numRuns: 500 },
  );
});
