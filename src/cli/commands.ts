import { Fault, messageOf } from '../model/fault.ts';
import { plain } from '../views/style.ts';
import { explainFullDisk } from '../workspace/disk.ts';
import { exitCodeOf } from './exit-code.ts';

/** A command's file exports `run`, which takes its arguments and then its flags, and returns the exit code. */
const COMMANDS: Record<string, () => Promise<{ run(...args: never[]): Promise<number> }>> = {
  task: () => import('./task.ts'),
  plan: () => import('./plan.ts'),
  feature: () => import('./feature.ts'),
  build: () => import('./build.ts'),
  loop: () => import('./loop.ts'),
  verify: () => import('./verify.ts'),
  status: () => import('./status.ts'),
  complete: () => import('./complete.ts'),
  cleanup: () => import('./cleanup.ts'),
  steer: () => import('./steer.ts'),
  stop: () => import('./stop.ts'),
  report: () => import('./report.ts'),
  dashboard: () => import('./dashboard.ts'),
  worker: () => import('./worker.ts'),
  init: () => import('./init.ts'),
  doctor: () => import('./doctor.ts'),
  demo: () => import('./demo.ts'),
  action: () => import('./github/action.ts'),
};

/** Runs a command, reports whatever it throws, and returns the exit code. */
export async function perform(name: string, args: unknown[]): Promise<number> {
  try {
    const command = await COMMANDS[name]?.();
    if (!command) throw new Error(`No file is listed for the command ${name}.`);
    return await command.run(...(args as never[]));
  } catch (error) {
    const message = messageOf(explainFullDisk(error));
    if (process.argv.includes('--json')) console.log(JSON.stringify({ outcome: 'error', message }));
    const expected = error instanceof Fault || !process.argv.includes('--verbose');
    console.error(`error: ${plain(expected ? message : String((error as Error).stack))}`);
    return exitCodeOf(error instanceof Fault ? error.kind : 'environment');
  }
}

/** Runs the code that every task begins with, so that the build can save it compiled. */
export async function warmUp(): Promise<void> {
  await import('./task.ts');
  (await import('../project/config.ts')).parseConfig('commands: { test: npm test }\ncopy: [.env]\n', 'autobuild.yaml');
  const task = '---\nid: T-1\ntitle: "A task"\n---\nDo `it`.\n\n## Acceptance criteria\n\n- [ ] It is **done**\n';
  (await import('../project/task.ts')).parseTask(task, 'T-1.md');
  const { verdictSchema } = await import('../model/verdict.ts');
  verdictSchema.toJSONSchema();
  verdictSchema.parse({ decision: 'approve' });
}
