import type { Run } from '../../runs/run.ts';
import { resultOf } from '../../views/result.ts';
import { plain } from '../../views/style.ts';
import { runProcess } from '../../workspace/process.ts';

const TIMEOUT_MS = 30_000;

/** Runs the person's `notify` command in their checkout. Its failure is theirs to know of, and changes no outcome. */
export async function notify({ state }: Run, root: string, question?: string): Promise<void> {
  const command = state.settings.notify;
  if (!command) return;
  const input = `${JSON.stringify({ ...resultOf(state), question })}\n`;
  const { exitCode, output } = await runProcess(['sh', '-c', command], {
    cwd: root,
    env: process.env,
    input,
    timeoutMs: TIMEOUT_MS,
  });
  if (exitCode !== 0) console.error(plain(`warning: the notify command failed. ${output}`.trim()));
}
