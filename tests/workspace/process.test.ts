import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { afterAwake } from '../../src/workspace/clock.ts';
import { lockHolder, tryLock, withLock } from '../../src/workspace/lock.ts';
import { runProcess } from '../../src/workspace/process.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';
import { answers, bundle, hasProc, launch, SERVER } from './child.ts';
import { read } from './support.ts';

const sh = (command, options = {}) => runProcess(['sh', '-c', command], { cwd: '/', ...options });
const PATIENT = { timeout: 20_000 };

test('input, output and the exit code pass through, and what cannot start says why', async () => {
  expect(await sh('cat; exit 3', { input: 'é' })).toMatchObject({ exitCode: 3, output: 'é', timedOut: false });
  expect(await runProcess(['no-such-program'], { cwd: '/' })).toMatchObject({
    exitCode: 127,
    output: expect.stringContaining('no-such-program'),
  });
  await expect(sh('true', { cwd: '/no/such/folder' })).rejects.toThrow('/no/such/folder does not exist');
});

test('600 MB of output leaves memory flat, and its start and end are kept', async () => {
  const before = process.memoryUsage.rss();
  let peak = 0;
  const onOutput = () => {
    peak = Math.max(peak, process.memoryUsage.rss());
  };
  const { output } = await sh('echo first; head -c 600000000 /dev/zero; echo last', { onOutput });
  expect([output.slice(0, 5), output.slice(-5), output.length < 300_000]).toEqual(['first', 'last\n', true]);
  expect(peak - before).toBeLessThan(200e6);
});

test('a child that holds the pipe after its leader has exited is ended, and does not hang us', async () => {
  const { exitCode, output } = await sh(`{ ${SERVER} & } | head -1; sleep 600 &`);
  expect([exitCode, output]).toEqual([0, expect.stringMatching(/^\d+\n$/)]);
  await expect.poll(() => answers(output), PATIENT).toBe(false);
});

test('a timeout ends a program that ignores SIGTERM', async () => {
  expect(await sh("trap '' TERM; sleep 600", { timeoutMs: 100 })).toMatchObject({
    timedOut: true,
    exitCode: undefined,
  });
});

test.skipIf(!hasProc)('an abort ends even a child that left the process group, and throws its reason', async () => {
  const controller = new AbortController();
  let port = '';
  const onOutput = (chunk) => {
    port = chunk;
    controller.abort(new Error('Stopped'));
  };
  await expect(sh(`setsid ${SERVER} & wait`, { signal: controller.signal, onOutput })).rejects.toThrow('Stopped');
  await expect.poll(() => answers(port), PATIENT).toBe(false);
});

test('a timer does not count the time for which the machine slept', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => void (vi.useRealTimers() && clock.mockRestore()));
  const tick = (ms) => {
    now += ms;
    vi.advanceTimersToNextTimer();
  };
  const fired = vi.fn();
  afterAwake(4000, fired);
  tick(3_600_000);
  tick(1000);
  expect(fired).not.toHaveBeenCalled();
  tick(1000);
  expect(fired).toHaveBeenCalledOnce();
});

test("a lock excludes other processes, and a dead holder's is taken over at once", async () => {
  const folder = temporaryFolder();
  writeFiles(folder, { count: '0' });
  const program = bundle(`
    import { readFileSync, writeFileSync } from 'node:fs';
    import { tryLock, withLock } from './lock.ts';
    const [folder, mode] = process.argv.slice(2);
    if (mode === 'hold') console.log('release' in tryLock(folder) && setInterval(() => {}, 1000) && 'held');
    else await Promise.all(Array.from({ length: 30 }, () => withLock(folder, async () => {
      const count = Number(readFileSync(folder + '/count', 'utf8'));
      await new Promise((resolve) => setTimeout(resolve, 1));
      writeFileSync(folder + '/count', String(count + 1));
    })));`);
  await Promise.all([1, 2, 3].map(() => launch(program, folder).ended));
  expect([read(folder, 'count'), lockHolder(folder)]).toEqual(['90', undefined]);

  const holder = launch(program, folder, 'hold');
  await holder.said;
  expect(tryLock(folder)).toEqual({ holder: holder.child.pid });
  await expect(withLock(folder, () => sleep(0), AbortSignal.timeout(30))).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  holder.child.kill('SIGKILL');
  await holder.ended;
  expect(tryLock(folder)).toHaveProperty('release');
});
