import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { BIN, until } from './cli.ts';

/** The CLI in a real terminal, on a tmux server of the test's own. */
export function inTerminal({ root, folder, home }, args: string[]) {
  const env = { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8' };
  const socket = join(folder, `tmux-${performance.now()}`);
  const tmux = (...words) => execFileSync('tmux', ['-S', socket, ...words], { cwd: root, env, encoding: 'utf8' });
  const script = 'trap : INT; "$@"; echo "exit $?"; sleep 120';
  tmux('new-session', '-d', '-x', '100', '-y', '40', 'sh', '-c', script, 'sh', process.execPath, BIN, ...args);
  onTestFinished(() => void tmux('kill-server'));
  const screen = () => tmux('capture-pane', '-p', '-J', '-S', '-200');
  return {
    screen,
    type: (...keys) => tmux('send-keys', ...keys),
    sees: (pattern) =>
      until(() => pattern.test(screen())).catch(() => {
        throw new Error(`${pattern} did not appear in:\n${screen()}`);
      }),
  };
}
