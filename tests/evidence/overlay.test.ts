import { existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withOverlay } from '../../src/evidence/overlay.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

test('files are put back after a failure, with their mode and a later time', async () => {
  const root = temporaryFolder();
  writeFiles(root, { 'run.sh': '#!/bin/sh\n', 'gone.txt': 'here' });
  const overlay = new Map([
    ['run.sh', 'other'],
    ['gone.txt', undefined],
    ['new/file.txt', 'new'],
  ]);
  const read = () =>
    [...overlay.keys()].map((path) =>
      existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined,
    );
  let during = 0;
  const work = withOverlay(root, overlay, async () => {
    expect(read()).toEqual([...overlay.values()]);
    during = statSync(join(root, 'run.sh')).mtimeMs;
    throw new Error('stopped');
  });
  await expect(work).rejects.toThrow('stopped');
  expect(read()).toEqual(['#!/bin/sh\n', 'here', undefined]);
  expect(statSync(join(root, 'run.sh')).mode & 0o100).toBeTruthy();
  expect(statSync(join(root, 'run.sh')).mtimeMs).toBeGreaterThanOrEqual(during + 1000);
});

test('nothing is written through a link, even one made while the tests run', async () => {
  const folder = temporaryFolder();
  const [root, outside] = [join(folder, 'checkout'), join(folder, 'outside')];
  writeFiles(folder, { 'checkout/keep': '', 'outside/a': 'mine' });
  symlinkSync(outside, join(root, 'linked'));
  symlinkSync(join(outside, 'a'), join(root, 'a'));
  const overlay = new Map([
    ['linked/a', 'x'],
    ['a', 'x'],
    ['../outside/a', 'x'],
    ['later/a', undefined],
  ]);
  await withOverlay(root, overlay, async () => {
    expect(readFileSync(join(outside, 'a'), 'utf8')).toBe('mine');
    symlinkSync(outside, join(root, 'later'));
  });
  expect(readFileSync(join(outside, 'a'), 'utf8')).toBe('mine');
});
