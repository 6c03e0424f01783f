import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keepCommits } from '../../src/workspace/kept.ts';
import { openRepository } from '../../src/workspace/repository.ts';
import { createRepository, git, writeFiles } from '../support/repository.ts';

test('the locks that a killed git left on our refs are cleared', async () => {
  const root = createRepository({ 'a.txt': 'a\n' });
  const commit = git(root, 'rev-parse', 'HEAD');
  for (const lock of [`.git/refs/autobuild/T-1/${commit}.lock`, '.git/refs/heads/autobuild/T-1.lock']) {
    writeFiles(root, { [lock]: '' });
    utimesSync(join(root, lock), 1, 1);
  }
  await keepCommits(await openRepository(root), 'T-1', [commit], [`update refs/heads/autobuild/T-1 ${commit}`]);
  expect(git(root, 'rev-parse', 'autobuild/T-1', `refs/autobuild/T-1/${commit}`)).toBe(`${commit}\n${commit}`);
});
