import { expect, test } from 'vitest';
import { limitAfter, withinLimit } from '../../src/evidence/time-limit.ts';
import { runProcess } from '../../src/workspace/process.ts';

const { signal } = new AbortController();
const shell = (command) => (options) => runProcess(['sh', '-c', command], { cwd: '.', ...options });

test("a command gets five times the base's time, 30 seconds at least, and more with no figure", () => {
  expect([limitAfter({ seconds: 20 }), limitAfter({ seconds: 1 }), limitAfter(undefined)]).toEqual([
    100_000, 30_000, 600_000,
  ]);
});

test('a command does not wait for its limit, and is held to one that comes late', async () => {
  expect(await withinLimit(new Promise(() => {}), signal, shell('true'))).toMatchObject({ exitCode: 0 });
  expect(await withinLimit(Promise.resolve(50), signal, shell('sleep 100'))).toMatchObject({ timedOut: true });
});
