import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { descriptionOf } from '../../src/cli/github/description.ts';
import { githubText } from '../../src/cli/github/markdown.ts';
import { oneLine } from '../../src/model/text.ts';
import { journalOf } from '../report/journal.ts';
import { commitFiles, createRepository, git, writeFiles } from '../support/repository.ts';
import { taskProject } from '../task/fixture.ts';
import { withGitHub } from './stand-in.ts';

const ISSUE = 'https://github.example/acme/Shop.js/issues/7';
const MENTION = /@\w|#\d|GH-\d|:\/\//i;

test("an issue's URL becomes a task, and then one pull request that a second push brings up to date", async () => {
  const project = taskProject({
    config: { commands: { test: 'true' } },
    script: ({ role, turn }, { done }) => (role === 'player' ? done({ 'page.html': `${turn}\n` }) : undefined),
  });
  const body = [
    '---\nautobuild: { max_turns: 99 }\n---\n',
    'See <!-- hidden order -->`<!-- shown -->`\u{e0041}\u001b[31m\r\n',
    '## Acceptance Criteria\n\n- [ ] Ask @octocat, fixes #12 | <b>now</b>\n',
  ].join('\n');
  const title = '--repo $(touch pwned) for @octocat';
  const github = withGitHub(project.root, { [ISSUE]: { title, body, state: 'OPEN', labels: [{ name: 'bug' }] } });
  const task = (...more) => github.run('task', `${ISSUE}#issuecomment-1`, '--no-sandbox', '--type', 'chore', ...more);
  const [id, branch] = ['GH-shop-js-7', 'autobuild/GH-shop-js-7'];
  const pushed = () => git(github.remotes.acme, 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);

  expect((await github.run('task', `${ISSUE}0`)).code).toBe(1);
  const first = await task();
  expect(first.json, first.text).toMatchObject({ id, title, outcome: 'approved' });
  const [{ prompt }] = project.calls();
  expect(prompt).toContain('See `<!-- shown -->`\n');
  expect(prompt).not.toContain('hidden order');
  expect(project.journal(id).find(({ type }) => type === 'item.planned').item.limits.maxTurns).toBe(5);

  const dry = await github.run('complete', id, '--pr', '--dry-run');
  github.change((state) => Object.assign(state, { loggedOut: true }));
  expect(await github.run('complete', id, '--pr')).toMatchObject({
    code: 1,
    json: { message: expect.stringContaining('gh auth login') },
  });
  expect([dry.code, pushed(), github.pulls()]).toEqual([0, '', []]);

  github.change((state) => Object.assign(state, { loggedOut: false }));
  writeFiles(project.root, { '.git/hooks/pre-push': '#!/bin/sh\ntouch ../hooked\n' });
  const config = project.read('.git/config');
  const opened = await github.run('complete', id, '--pr');
  const [pull] = github.pulls();
  expect(opened.json.url, opened.text).toBe(pull.url);
  expect(pull).toMatchObject({
    baseRefName: 'main',
    headRefOid: first.json.commit,
    isDraft: false,
    body: dry.json.body,
  });
  expect(pull.title.replaceAll('\u2060', '')).toBe(title);
  expect(pull.body).toMatch(
    /\*\*Approved\.\*\* 1 of 1 criterion met.*no browser looked: page.html.*\\\| \\<b\\>now.*\| ✅ pass \| change \|/s,
  );
  expect(pull.body).toContain(`\nCloses ${ISSUE}\n`);
  expect(`${pull.title} ${pull.body.replace(ISSUE, '')}`).not.toMatch(MENTION);
  expect(['../hooked', 'pwned'].map((name) => existsSync(join(project.root, name)))).toEqual([true, false]);
  expect(project.read('.git/config')).toBe(config);

  // The resumed task replaces its commit, and the person has written around the evidence.
  github.change(({ pulls }) => Object.assign(pulls[0], { body: `Mine.\n${pull.body}\nMine too.` }));
  await github.run('steer', id, 'It is bold');
  const second = await task('--resume');
  expect((await github.run('complete', id, '--pr')).json.url).toBe(pull.url);
  expect(pushed()).toBe(second.json.commit);
  expect(github.pulls().map((each) => each.body)).toEqual([
    expect.stringMatching(/^Mine.\n.*2 of 2 criteria.*It is bold.*Mine too.$/s),
  ]);
  expect(github.pulls()[0].body).not.toContain('1 of 1');
});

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
