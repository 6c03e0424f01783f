import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFilesAt, resolveCommit, uncommittedPaths } from '../../src/workspace/commits.ts';
import { createRepository } from '../../src/workspace/create-repository.ts';
import { changedFiles, diffText } from '../../src/workspace/diff.ts';
import { keepCommits } from '../../src/workspace/kept.ts';
import { openRepository } from '../../src/workspace/repository.ts';
import { snapshotUserCheckout } from '../../src/workspace/snapshot.ts';
import { commitFiles, git, temporaryFolder, writeFiles } from '../support/repository.ts';
import { createProject, filesAt, read, setEnvironment } from './support.ts';

test('a diff names files and lines, whatever their names, and no attribute or NUL byte hides source', async () => {
  const { root, base, repository } = await createProject({
    'a.txt': '1\r\n-- 2\r\n3\r\n',
    link: 'file\n',
    'old name': 'same\n',
    'z.js': 'z\n',
  });
  rmSync(join(root, 'link'));
  symlinkSync('a.txt', join(root, 'link'));
  const commit = commitFiles(root, {
    '.gitattributes': '* -diff',
    'a.txt': '1\r\n++ two\r\n3\r\n',
    'image.png': '\0',
    'old name': null,
    'né "w"': 'same\n',
    'z.js': 'z\n// \0\n',
  });
  expect(await changedFiles(repository, base, commit)).toMatchObject([
    { path: '.gitattributes', status: 'added' },
    { path: 'a.txt', status: 'modified', added: [{ line: 2, text: '++ two' }], removed: [{ line: 2, text: '-- 2' }] },
    { path: 'image.png', binary: true, added: [] },
    { path: 'link', added: [{ text: 'a.txt' }], removed: [{ text: 'file' }] },
    { path: 'né "w"', oldPath: 'old name', status: 'renamed' },
    { path: 'z.js', binary: false, added: [{ line: 2 }] },
  ]);
  expect(await diffText(repository, base, commit, ['a.txt'])).toContain('+++ two');
  const files = await readFilesAt(repository, commit, ['ab\nsént', 'né "w"', 'z.js']);
  expect(Object.fromEntries(files)).toEqual({ 'né "w"': 'same\n', 'z.js': 'z\n// \0\n' });
  expect(await resolveCommit(repository, '--all')).toBeUndefined();
});

test("the user's checkout is read without being changed, even before its first commit", async () => {
  const { root, base, repository } = await createProject({ 'a.txt': 'a', 'b.txt': 'b' });
  expect(await snapshotUserCheckout(repository)).toBe(base);
  writeFiles(root, { 'staged.txt': 's' });
  git(root, 'add', '.');
  writeFiles(root, { 'a.txt': 'dirty', 'b.txt': null, 'new.txt': 'n', '.env': 'A=1' });
  const index = read(root, '.git/index');

  const commit = await snapshotUserCheckout(repository, ['.env']);
  expect(git(root, 'diff', '--name-status', base, commit)).toBe('M\ta.txt\nD\tb.txt\nA\tnew.txt\nA\tstaged.txt');
  expect(await uncommittedPaths(repository)).toEqual(['a.txt', 'b.txt', 'staged.txt', '.env', 'new.txt']);
  expect(read(root, '.git/index')).toBe(index);

  const fresh = temporaryFolder();
  await expect(openRepository(fresh)).rejects.toMatchObject({
    kind: 'invalid',
    message: expect.stringContaining('git init'),
  });
  git(fresh, 'init');
  writeFiles(fresh, { 'a.txt': 'a' });
  expect(filesAt(fresh, await snapshotUserCheckout(await openRepository(fresh)))).toEqual(['a.txt']);
});

test('any id can keep commits, no two collide, and loose refs are packed', async () => {
  const { root, base, repository } = await createProject({ 'a.txt': 'a' });
  const ids = ['T', 'T.1', 'T..1', 'T.lock', 'T/1', '.T.', 'T%2e'];
  for (const id of ids) await keepCommits(repository, id, [base]);
  await keepCommits(
    repository,
    'T',
    [],
    Array.from({ length: 200 }, (_, number) => `update refs/autobuild/many/${number} ${base}`),
  );
  expect(git(root, 'for-each-ref', 'refs/autobuild').split('\n')).toHaveLength(ids.length + 200);
  expect(readdirSync(join(root, '.git/refs/autobuild'), { recursive: true })).toEqual([]);
});

test('a new repository commits what is there without an identity, keeps a .gitignore, and never replaces a commit', async () => {
  setEnvironment({ HOME: temporaryFolder(), XDG_CONFIG_HOME: undefined });
  const folder = temporaryFolder();
  writeFiles(folder, { 'a.txt': 'a', '.env': 'b', '.gitignore': '.env\n' });
  await createRepository(folder, { message: 'Start', gitignore: 'a.txt\n' });
  expect(filesAt(folder, 'main')).toEqual(['.gitignore', 'a.txt']);
  expect(git(folder, 'status', '--short')).toBe('');

  await expect(createRepository(folder, { message: 'Again' })).rejects.toThrow();
  expect(git(folder, 'log', '--format=%s')).toBe('Start');
});
