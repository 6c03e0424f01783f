import { EventEmitter, once } from 'node:events';
import { expect, test } from 'vitest';
import { limitAfter, runWithin } from '../../src/evidence/time-limit.ts';
import { runProcess } from '../../src/workspace/process.ts';

const checkout = { run: (command, options) => runProcess(['sh', '-c', command], { cwd: '.', ...options }) };

test("a command gets five times the base's time, 30 seconds at least, and more with no figure", () => {
  expect([limitAfter({ seconds: 20 }), limitAfter({ seconds: 1 }), limitAfter(undefined)]).toEqual([
    100_000, 30_000, 600_000,
  ]);
});

test('a command does not wait for its limit, and is held to one that comes late', async () => {
  expect(await runWithin(new Promise(() => {}), checkout, 'true', {})).toMatchObject({ exitCode: 0 });
  const printed = new EventEmitter();
  const limit = once(printed, 'output').then(() => 1);
  const late = await runWithin(limit, checkout, 'echo started; sleep 100', { onOutput: () => printed.emit('output') });
  expect(late).toMatchObject({ timedOut: true, output: 'started\n' });
});
