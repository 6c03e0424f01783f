import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { FEATURE_FILE, featureProject, taskFile } from './project.ts';

function withCheckout(project) {
  return {
    ...project,
    commit(files) {
      project.write(files);
      project.git('add', ...Object.keys(files));
      project.git('commit', '-q', '-m', 'Move on');
    },
    snapshot: () =>
      [['status', '--porcelain', '-uall'], ['diff'], ['diff', '--cached'], ['for-each-ref', 'refs/heads']].map((args) =>
        project.git(...args),
      ),
  };
}

test('--merge uses the hooks and the signer, leaves staged and dirty files alone, and changes nothing if it fails', async () => {
  const project = withCheckout(
    featureProject({
      tasks: { A: [], M: { implementation_mode: 'manual' } },
      files: { 'gone.txt': 'old\n', 'notes.txt': 'old\n', '.gitignore': '*.local\n' },
      script: ({ role }, { done }) =>
        role === 'player' ? done({ 'new/a.txt': 'a\n', 'gone.txt': null, 'notes.txt': 'new\n' }) : undefined,
    }),
  );
  const built = await project.feature();
  expect([built.code, built.json.message]).toEqual([0, 'Left for you to do: M.']);
  const complete = (...flags) => project.run('complete', 'FEAT-1', '--json', '--merge', ...flags);
  expect((await complete()).json.message).toContain('Not finished: M');

  project.write({ 'notes.txt': 'mine\n' });
  expect((await complete('--force')).json.message).toContain('overwrite what you have not committed: notes.txt');
  project.write({ 'notes.txt': 'old\n', 'staged.txt': 'staged\n', 'src/add.js': '// dirty\n', 'untracked.txt': 'x\n' });
  project.git('add', 'staged.txt');
  const before = project.snapshot();
  expect((await complete('--force', '--dry-run')).json).toMatchObject({
    merged: false,
    tasks: [{ to: 'tasks/completed/A.md' }],
  });

  project.write({ '.git/hooks/commit-msg': '#!/bin/sh\necho "No, thanks."; exit 1\n' });
  const refused = await complete('--force');
  expect([refused.code, refused.json.message]).toEqual([2, expect.stringContaining('No, thanks.')]);
  expect(project.snapshot()).toEqual(before);
  expect(['.git/MERGE_HEAD', 'new'].filter((path) => existsSync(join(project.root, path)))).toEqual([]);

  const signer = '#!/bin/sh\ncat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo "signed by Pat"\n';
  project.write({ '.git/hooks/commit-msg': '#!/bin/sh\nprintf "\\nHooked: yes\\n" >> "$1"\n', '../signer': signer });
  project.git('config', 'user.name', 'Pat');
  project.git('config', 'user.email', 'pat@example.com');
  project.git('config', 'gpg.program', join(project.folder, 'signer'));
  project.git('config', 'commit.gpgSign', 'true');
  const merged = await complete('--force');
  expect(merged.code, merged.text).toBe(0);
  expect(project.git('cat-file', 'commit', 'main')).toMatch(/author Pat [\s\S]*signed by Pat[\s\S]*Hooked: yes/);
  expect(project.git('diff', '--name-only', 'main', 'autobuild/FEAT-1')).toBe('');
  expect(project.git('diff', '--cached', '--name-only')).toBe('staged.txt');
  expect(project.git('diff', '--name-only').split('\n')).toEqual([FEATURE_FILE, 'src/add.js', 'tasks/backlog/A.md']);
  expect(project.read('tasks/completed/A.md')).toContain('status: completed');
  expect(project.read('tasks/backlog/M.md')).toBe(taskFile('M'));
  expect(parse(project.read(FEATURE_FILE))).toMatchObject({
    execution: { archived_to: 'tasks/completed/' },
    tasks: [{ file_path: 'tasks/completed/A.md' }, { status: 'pending' }],
  });

  const again = await complete('--force');
  expect([again.code, again.json.mergeCommit]).toEqual([0, merged.json.mergeCommit]);
});

test('a feature that conflicts with its moved target goes to a player on --resume, and then merges', async () => {
  const project = withCheckout(
    featureProject({
      tasks: { A: [] },
      files: { 'list.txt': 'start\n' },
      script: ({ role, purpose }, { done }) =>
        role === 'player' ? done({ 'list.txt': purpose === 'resolve' ? 'A\nmain\n' : 'A\n' }) : undefined,
    }),
  );
  await project.feature();
  project.commit({ 'list.txt': 'main\n', 'other.txt': 'other\n' });
  const before = project.snapshot();
  const refused = await project.run('complete', 'FEAT-1', '--merge');
  expect([refused.code, refused.text]).toEqual([
    2,
    expect.stringMatching(/list\.txt[\s\S]*autobuild feature FEAT-1 --resume/),
  ]);
  expect(project.snapshot()).toEqual(before);

  const resumed = await project.feature('--resume');
  expect(
    resumed.json.items.map(({ outcome }) => outcome),
    resumed.text,
  ).toEqual(['approved', 'approved']);
  expect(project.landed()).toEqual(['A', 'FEAT-1-MERGE-1']);
  const merged = await project.run('complete', 'FEAT-1', '--merge');
  expect(merged.code, merged.text).toBe(0);
  expect([project.read('list.txt'), project.read('other.txt')]).toEqual(['A\nmain\n', 'other\n']);
});

test('a task that fails together with its moved target goes to its player on --resume', async () => {
  const project = withCheckout(
    featureProject({
      files: { 'tasks/backlog/TASK-1.md': taskFile('TASK-1') },
      config: { commands: { test: 'test ! -e one.txt -o ! -e two.txt' } },
      script: ({ role, purpose }, { done }) =>
        role === 'player'
          ? done(purpose === 'fix' ? { 'one.txt': null, 'uno.txt': '1\n' } : { 'one.txt': '1\n' })
          : undefined,
    }),
  );
  const task = (...flags) =>
    project.run('task', 'TASK-1', '--no-sandbox', '--no-pre-loop', '--max-turns', '1', ...flags);
  await task();
  project.commit({ 'two.txt': '2\n' });
  const refused = await project.run('complete', 'TASK-1', '--merge');
  expect([refused.code, refused.text]).toEqual([2, expect.stringContaining('fails its gates together with main')]);

  const resumed = await task('--resume');
  expect(resumed.code, resumed.text).toBe(0);
  expect(project.git('diff', '--name-only', 'main', 'autobuild/TASK-1')).toBe('uno.txt');
  const plain = await project.run('complete', 'TASK-1');
  expect(plain.text).toContain('git merge --no-ff autobuild/TASK-1');
  expect(project.read('tasks/completed/TASK-1.md')).toContain('status: completed');

  project.commit({ 'three.txt': '3\n' });
  const merged = await project.run('complete', 'TASK-1', '--merge');
  expect([merged.code, project.read('uno.txt')], merged.text).toEqual([0, '1\n']);
  expect(merged.text).toContain('goes through the gates first');
});
