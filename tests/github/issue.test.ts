import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git, writeFiles } from '../support/repository.ts';
import { taskProject } from '../task/fixture.ts';
import { MENTION, withGitHub } from './stand-in.ts';

const ISSUE = 'https://github.example/acme/Shop.js/issues/7';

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

  github.change((state) => Object.assign(state, { loggedOut: false, failing: 'pr list' }));
  writeFiles(project.root, { '.git/hooks/pre-push': '#!/bin/sh\ntouch ../hooked\n' });
  const config = project.read('.git/config');
  const opened = await github.run('complete', id, '--pr');
  const [pull] = github.pulls();
  expect([opened.code, opened.json.url], opened.text).toEqual([0, pull?.url]);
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
  const message = project.git('log', '-1', '--format=%B', branch);
  expect(message.replaceAll('\u2060', '')).toContain('Ask @octocat, fixes #12');
  expect(message).not.toMatch(MENTION);
  expect(['../hooked', 'pwned'].map((name) => existsSync(join(project.root, name)))).toEqual([true, false]);
  expect(project.read('.git/config')).toBe(config);

  // The resumed task replaces its commit, and the person has written around the evidence.
  github.change(({ pulls }) => Object.assign(pulls[0], { body: `Mine.\n${pull.body}\nMine too.` }));
  github.change((state) => Object.assign(state, { failing: undefined }));
  await github.run('steer', id, 'It is bold');
  const second = await task('--resume');
  expect((await github.run('complete', id, '--pr')).json.url).toBe(pull.url);
  expect(pushed()).toBe(second.json.commit);
  expect(github.pulls().map((each) => each.body)).toEqual([
    expect.stringMatching(/^Mine.\n.*2 of 2 criteria.*It is bold.*Mine too.$/s),
  ]);
  expect(github.pulls()[0].body).not.toContain('1 of 1');
});
