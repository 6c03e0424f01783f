import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { Fault } from '../../src/model/fault.ts';
import { explainFullDisk } from '../../src/workspace/disk.ts';
import { missingSandbox } from '../support/programs.ts';
import { temporaryFolder } from '../support/repository.ts';

const DRIVER = fileURLToPath(new URL('../support/on-small-disk.mjs', import.meta.url));

/** A real disk of 8 MB fills after each of these journal entries in turn. The trial checks what each stop says. */
async function fillingAfter(kind, patterns) {
  const folder = temporaryFolder();
  const disk = join(folder, 'disk');
  mkdirSync(disk);
  const faults = patterns.map((after) => ({ after, fill: true }));
  const mounts = ['--die-with-parent', '--dev-bind', '/', '/', '--size', String(8 * 1024 * 1024), '--tmpfs', disk];
  const argv = [...mounts, process.execPath, DRIVER, JSON.stringify({ kind, folder, disk, faults })];
  const result = JSON.parse((await promisify(execFile)('bwrap', argv)).stdout);
  expect(result.problems).toEqual([]);
  expect(result.struck).toHaveLength(patterns.length);
  expect(result.untracked.match(/^\?\?.*/gm)).toEqual(['?? autobuild.yaml']);
  return result;
}

test.skipIf(missingSandbox())('a full disk costs a task no turn, no fix and no reply', async () => {
  const { end, calls } = await fillingAfter('task', [
    'run.started',
    'step.progressed.*turn-1/play',
    'agent.started.*fix-1',
    'activity.*fix-1/check.*running',
    'agent.started.*turn-1/review',
  ]);
  expect(end).toMatchObject({ outcome: 'approved', items: ['TASK-001 approved 2'], commits: '1' });
  // Only the player that could write nothing is called again.
  expect(calls.map((call) => call.replace('TASK-001 ', ''))).toEqual([
    ...['design 0', 'implement 1', 'fix 1', 'fix 1', 'review 1'],
    ...['implement 2', 'review 2'],
  ]);
});

test.skipIf(missingSandbox())('a feature that fills the disk as tasks land lands each once', async () => {
  const { end } = await fillingAfter('feature', ['step.started.*"step":"land"', 'item.landed']);
  expect(end).toMatchObject({ items: ['A approved 2', 'B approved 1', 'C approved 1'], commits: '3' });
});

test.skipIf(missingSandbox())('a loop takes a full disk for no crash', async () => {
  const { end } = await fillingAfter('loop', ['activity.*EXP-1.*running', 'agent.started.*EXP-2']);
  expect(end).toMatchObject({ items: ['EXP-1 keep', 'EXP-2 discard', 'EXP-3 keep'], commits: '2', answers: 5 });
});

test('an error is put down to the disk only when it says so', () => {
  const full = new Error('git write-tree failed: warning: slow\nfatal: unable to write: No space left on device');
  expect(explainFullDisk(full).message).toMatch(/^The disk is full \(fatal: unable to write: No space.*--resume\.$/);
  for (const other of [
    new Error('ENOSPC: System limit for number of file watchers reached'),
    new Fault('rate_limit', 'Disk quota exceeded'),
    explainFullDisk(full),
  ])
    expect(explainFullDisk(other)).toBe(other);
});
