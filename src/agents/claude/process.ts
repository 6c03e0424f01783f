import { EventEmitter } from 'node:events';
import type { SpawnedProcess } from '@anthropic-ai/claude-agent-sdk';
import type { RunningProcess } from '../../workspace/process.ts';

/** One of our processes, in the shape that the SDK drives. */
export function asSpawned(running: RunningProcess): SpawnedProcess {
  const spawned = Object.assign(new EventEmitter(), {
    stdin: running.stdin,
    stdout: running.stdout,
    killed: false,
    exitCode: null as number | null,
    kill(): boolean {
      spawned.killed = true;
      void running.stop();
      return true;
    },
  });
  void running.exited.then(({ exitCode }) => {
    spawned.exitCode = exitCode ?? 1;
    spawned.emit('exit', spawned.exitCode, null);
  });
  return spawned;
}
