import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitsIn, openOrigin } from '../../src/cluster/origin.ts';
import { openRepository } from '../../src/workspace/repository.ts';
import { commitFiles, createRepository, git, temporaryFolder } from '../support/repository.ts';

test('of two landings on one head only one succeeds, and a late repeat of either moves nothing', async () => {
  const root = createRepository({ 'a.txt': '' });
  const [bare, other] = ['origin.git', 'other'].map((name) => join(temporaryFolder(), name));
  git(root, 'clone', '-q', '--bare', root, bare);
  git(root, 'remote', 'add', 'origin', bare);
  git(root, 'clone', '-q', bare, other);
  const [one, two] = await Promise.all(
    [root, other].map(async (path) => openOrigin(await openRepository(path), 'run', 'run')),
  );
  const base = git(root, 'rev-parse', 'HEAD');
  await one.open([base]);
  const [first, rival] = [commitFiles(root, { 'b.txt': '' }), commitFiles(other, { 'c.txt': '' })];
  const second = commitFiles(root, { 'd.txt': '' });

  expect(await one.advance(base, first)).toEqual({ landed: true, head: first });
  expect(await two.advance(base, rival)).toEqual({ landed: false, head: first });
  await one.advance(first, second);
  expect(await one.advance(base, first)).toEqual({ landed: true, head: second });

  await one.clear();
  await expect(one.advance(base, first)).rejects.toThrow();
  expect(git(bare, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
});

test('commits are found by the names of their fields, so a blob or an id in a text is not fetched', () => {
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((digit) => digit.repeat(40));
  const input = { onto: a, patches: [{ base: b, commit: c }], notes: [d], item: { description: 'e'.repeat(64) } };
  expect([commitsIn(input), commitsIn(d), commitsIn(null)]).toEqual([[a, b, c], [d], []]);
});
