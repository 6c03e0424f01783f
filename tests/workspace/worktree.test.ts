import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitFiles, createRepository, git, writeFiles } from '../support/repository.ts';
import { createProject, filesAt, isKept, read, setEnvironment, shell } from './support.ts';

const message = 'Do the work';

test("a snapshot holds only the work, and the user's hooks, signing, index and files play no part", async () => {
  const { root, base, open } = await createProject({
    'a.txt': 'a',
    'gone.txt': 'x',
    'Cargo.toml': '',
    'tasks/T.md': 'task',
  });
  const hook = `#!/bin/sh\ntouch "${root}/hook-ran"; exit 1\n`;
  writeFiles(root, { 'a.txt': 'staged', '.env': 'A=1' });
  git(root, 'add', 'a.txt');
  for (const name of ['pre-commit', 'post-checkout', 'reference-transaction', 'post-index-change']) {
    writeFiles(root, { [`.git/hooks/${name}`]: hook });
  }
  git(root, 'config', 'commit.gpgSign', 'true');
  git(root, 'config', 'gpg.program', '/no/signer');
  const usersState = () => [
    read(root, '.git/index'),
    read(root, '.git/config'),
    read(root, '.git/HEAD'),
    read(root, 'a.txt'),
  ];
  const before = usersState();
  setEnvironment({ GIT_INDEX_FILE: join(root, '.git/index'), GIT_DIR: '/nowhere' });

  const worktree = open({ copy: ['.env'] }).worktree('TASK-1.2');
  expect(await worktree.moveTo(base)).toEqual({ dirty: false });
  await worktree.use(async (checkout) => {
    await checkout.setUp('echo made > generated.txt; echo made > edited.txt');
    expect(await shell(checkout, 'cat .env')).toBe('A=1');
  });
  const leftovers = [
    'node_modules/x/i.js',
    'src/__pycache__/a.pyc',
    'target/debug/app',
    'env/pyvenv.cfg',
    '.guardkit/runs/x',
  ];
  writeFiles(worktree.path, Object.fromEntries(leftovers.map((path) => [path, 'left'])));
  writeFiles(worktree.path, {
    'naïve name.txt': 'n',
    'src/target/code.rs': 'c',
    'edited.txt': 'by the player',
    'gone.txt': null,
  });
  writeFiles(worktree.path, { 'tasks/T.md': 'ticked', '.git': null });
  const commit = await worktree.snapshot({ parent: base, message, ignore: ['tasks/**'] });

  expect(filesAt(root, commit)).toEqual([
    'Cargo.toml',
    'a.txt',
    'edited.txt',
    'naïve name.txt',
    'src/target/code.rs',
    'tasks/T.md',
  ]);
  expect(git(root, 'show', `${commit}:tasks/T.md`)).toBe('task');
  expect(git(root, 'log', '-1', '--format=%P %an %s', 'autobuild/TASK-1.2')).toBe(`${base} autobuild ${message}`);
  expect(git(worktree.path, 'rev-parse', 'HEAD')).toBe(commit);
  expect(await worktree.snapshot({ parent: base, message, ignore: ['tasks/**'] })).toBe(commit);
  expect(await worktree.moveTo(commit)).toEqual({ dirty: false });
  expect(usersState()).toEqual(before);
  expect(existsSync(join(root, 'hook-ran'))).toBe(false);
});

test('a player may commit, amend and switch branch: the snapshot is right and its commits stay reachable', async () => {
  const { root, base, open } = await createProject({ 'a.txt': 'a' });
  const worktree = open().worktree('T');
  await worktree.moveTo(base);
  expect(await worktree.snapshot({ parent: base, message })).toBe(base);
  const first = commitFiles(worktree.path, { 'b.txt': 'b' });
  git(worktree.path, 'commit', '--amend', '-m', 'Amended');
  git(worktree.path, 'checkout', '--detach');
  const detached = commitFiles(worktree.path, { 'c.txt': 'c' });

  const commit = await worktree.snapshot({ parent: base, message });

  expect(filesAt(root, commit)).toEqual(['a.txt', 'b.txt', 'c.txt']);
  expect(git(root, 'rev-list', 'autobuild/T')).toBe(`${commit}\n${base}`);
  expect(git(worktree.path, 'status', '--short', '--branch')).toBe('## autobuild/T');
  expect([first, detached, commit].map((id) => isKept(root, id))).toEqual([true, true, true]);
});

test('nested repositories are taken as plain files without running their filters, and odd files do not stop a snapshot', async () => {
  const { root, base, open } = await createProject({ 'dir/f': 'f', file: 'f', pipe: 'p', 'other/f': 'f' });
  const worktree = open().worktree('T');
  await worktree.moveTo(base);
  const at = (path) => join(worktree.path, path);
  for (const path of ['dir', 'file', 'pipe']) rmSync(at(path), { recursive: true });
  symlinkSync('other', at('dir'));
  execFileSync('mkfifo', [at('pipe')]);
  writeFiles(worktree.path, { 'file/inside': 'i', 'app/.gitattributes': '* filter=own', 'app/deep/x.js': 'x' });
  git(at('app'), 'init');
  git(at('app/deep'), 'init');
  git(at('app'), 'config', 'filter.own.clean', `touch "${root}/filter-ran"`);

  const commit = await worktree.snapshot({ parent: base, message });

  expect(filesAt(root, commit)).toEqual(['app/.gitattributes', 'app/deep/x.js', 'dir', 'file/inside', 'other/f']);
  expect(existsSync(join(root, 'filter-ran'))).toBe(false);
});

test('a file that is not in the encoding that its attribute claims, or that may not be read, is still saved', async () => {
  const { root, base, open } = await createProject({ 'a.txt': 'a' });
  const worktree = open().worktree('T');
  await worktree.moveTo(base);
  const attributes = '*.js working-tree-encoding=UTF-16\n*.md working-tree-encoding=NONSENSE\n';
  writeFiles(worktree.path, { '.gitattributes': attributes, 'x.js': 'x', 'y.md': 'y', locked: 'l' });
  chmodSync(join(worktree.path, 'locked'), 0);

  const commit = await worktree.snapshot({ parent: base, message });
  expect(['x.js', 'y.md', 'locked'].map((path) => git(root, 'show', `${commit}:${path}`))).toEqual(['x', 'y', 'l']);

  writeFiles(worktree.path, { 'shut/z.js': 'z' });
  chmodSync(join(worktree.path, 'shut'), 0);
  expect(filesAt(root, (await worktree.remove()).saved)).toContain('shut/z.js');
});

test("the user's own filters apply on the way out and on the way in, as Git LFS needs", async () => {
  const { root, open } = await createProject({ '.gitattributes': '*.big filter=store' });
  git(root, 'config', 'filter.store.clean', 'tr a-z A-Z');
  git(root, 'config', 'filter.store.smudge', 'tr A-Z a-z');
  const base = commitFiles(root, { 'one.big': 'one' });
  const workspace = open();
  const worktree = workspace.worktree('T');
  await worktree.moveTo(base);
  writeFiles(worktree.path, { 'two.big': 'two' });
  const commit = await worktree.snapshot({ parent: base, message });

  expect([read(worktree.path, 'one.big'), git(root, 'show', `${commit}:two.big`)]).toEqual(['one', 'TWO']);
  expect(await workspace.withCheckout(commit, async (checkout) => read(checkout.root, 'two.big'))).toBe('two');
});

test('work stays in place, is saved before a move or a removal, and a deleted folder is repaired', async () => {
  const { root, base, open } = await createProject({ 'a.txt': 'a' });
  const next = commitFiles(root, { 'a.txt': 'next' });
  const worktree = open().worktree('T');
  await worktree.moveTo(base);
  writeFiles(worktree.path, { 'draft.txt': 'draft' });
  expect(await worktree.moveTo(base)).toEqual({ dirty: true });

  expect(await worktree.moveTo(next)).toMatchObject({ dirty: false });
  expect([existsSync(join(worktree.path, 'draft.txt')), read(worktree.path, 'a.txt')]).toEqual([false, 'next']);
  expect(git(root, 'log', '--all', '--format=%s', '--', 'draft.txt')).toBe('Save uncommitted work in T');

  rmSync(worktree.path, { recursive: true });
  expect(await worktree.moveTo(next)).toMatchObject({ dirty: false });
  rmSync(join(root, '.git/worktrees'), { recursive: true });
  writeFiles(worktree.path, { 'late.txt': 'late' });
  expect(await worktree.moveTo(next)).toEqual({ dirty: true });
  expect(git(worktree.path, 'status', '--short')).toBe('?? late.txt');

  const { saved } = await worktree.remove();
  expect([filesAt(root, saved), isKept(root, saved)]).toEqual([['a.txt', 'late.txt'], true]);
  expect([existsSync(worktree.path), git(root, 'worktree', 'list').includes('worktrees')]).toEqual([false, false]);
  expect([git(root, 'rev-parse', 'autobuild/T'), git(root, 'status', '--short')]).toEqual([next, '']);
  expect(await worktree.remove()).toEqual({});
});

test("a branch or a folder of the user's is refused with a remedy, and left as it was", async () => {
  const { root, base, open } = await createProject({ 'a.txt': 'a' });
  const workspace = open();
  git(root, 'checkout', '-b', 'autobuild/MINE');
  const mine = commitFiles(root, { 'mine.txt': 'mine' });
  await expect(workspace.worktree('MINE').moveTo(mine)).rejects.toThrow(/checked out in .*Switch/);
  git(root, 'checkout', 'main');
  await expect(workspace.worktree('MINE').moveTo(base)).rejects.toThrow('git branch -m autobuild/MINE');
  expect(git(root, 'rev-parse', 'autobuild/MINE')).toBe(mine);

  git(root, 'branch', 'autobuild/NEST/inner');
  await expect(workspace.worktree('NEST').moveTo(base)).rejects.toThrow('git branch -m autobuild/NEST/inner');

  writeFiles(root, { '.guardkit/worktrees/THEIRS/notes.txt': 'notes' });
  await expect(workspace.worktree('THEIRS').moveTo(base)).rejects.toThrow('autobuild did not make it');
  await expect(workspace.worktree('THEIRS').remove()).rejects.toThrow('autobuild did not make it');
  expect(read(root, '.guardkit/worktrees/THEIRS/notes.txt')).toBe('notes');
});

test('twelve worktrees start, snapshot and go at once', async () => {
  const { root, base, open } = await createProject({ 'a.txt': 'a' });
  const work = async (_, number) => {
    const worktree = open().worktree(`T-1${'.1'.repeat(number)}`);
    await worktree.moveTo(base);
    writeFiles(worktree.path, { [`${number}.txt`]: 'x' });
    const commit = await worktree.snapshot({ parent: base, message });
    await worktree.remove();
    return commit;
  };
  const commits = await Promise.all(Array.from({ length: 12 }, work));
  expect(git(root, 'branch', '--list', 'autobuild/*', '--format=%(objectname)').split('\n').sort()).toEqual(
    commits.sort(),
  );
});

test.each(['cloned', 'not cloned'])(
  'a submodule that the user has %s is present, and edits in it are saved',
  async (state) => {
    const library = createRepository({ 'lib.txt': 'lib' });
    const { root, open, notices } = await createProject({ 'a.txt': 'a' });
    git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'vendor/lib');
    const base = commitFiles(root, {});
    if (state === 'not cloned') {
      git(root, 'submodule', 'deinit', '--all');
      mkdirSync(join(root, 'vendor/lib'), { recursive: true });
    }
    const config = read(root, '.git/config');
    const workspace = open();
    expect(await workspace.withCheckout(base, (checkout) => shell(checkout, 'cat vendor/lib/lib.txt'))).toBe('lib');

    const worktree = workspace.worktree('T');
    await worktree.moveTo(base);
    writeFiles(worktree.path, { 'vendor/lib/lib.txt': 'edited' });
    expect(await worktree.snapshot({ parent: base, message })).toBe(base);
    expect(notices).toEqual([expect.stringContaining('Edits inside the submodule vendor/lib')]);
    const { saved } = await worktree.remove();
    expect(git(root, 'show', `${saved}:vendor/lib/lib.txt`)).toBe('edited');
    expect(read(root, '.git/config')).toBe(config);
  },
);
