import { Fault } from '../model/fault.ts';
import { oneLine } from '../model/text.ts';
import { runProcess } from './process.ts';
import { bubblewrap } from './sandbox/bubblewrap.ts';
import { layOut, type Policy } from './sandbox/rules.ts';
import { seatbelt } from './sandbox/seatbelt.ts';

const NOT_FOUND = 127;
const WANTS_DOCKER = /docker\.sock|docker daemon|docker API|valid Docker environment|working container runtime/i;

export function sandboxed(policy: Policy, argv: string[]): string[] {
  return (process.platform === 'darwin' ? seatbelt : bubblewrap)(layOut(policy), argv);
}

/** Starts the sandbox once, so that a machine without one is found out before anything is spent. */
export async function probeSandbox(): Promise<void> {
  const policy = { empty: ['/tmp'], hidden: [], secret: [], needed: [], readable: [], writable: [], replaced: [] };
  const { exitCode, output } = await runProcess(sandboxed(policy, ['/bin/sh', '-c', ':']), {
    cwd: '/',
    timeoutMs: 20_000,
  });
  if (exitCode === 0) return;
  const otherwise = 'Or pass --no-sandbox, which lets agents and project commands do whatever you can.';
  throw new Fault('unavailable', `${explain(exitCode, oneLine(output))}\n${otherwise}`);
}

/** A line for the output of a failed command that seems to have wanted Docker. */
export function dockerHint(output: string): string {
  const hint =
    "autobuild: the sandbox hides Docker's socket. To allow it, set sandbox.docker to true in autobuild.yaml.";
  return WANTS_DOCKER.test(output) ? `\n${hint}\n` : '';
}

function explain(exitCode: number | undefined, output: string): string {
  if (process.platform === 'darwin')
    return `The sandbox cannot start (${output}). It does not work inside another one.`;
  if (exitCode === NOT_FOUND) {
    return 'The sandbox needs bubblewrap, which is not installed. Install it, for example with `sudo apt install bubblewrap`.';
  }
  return [
    `The sandbox cannot start (${output}). Bubblewrap needs user namespaces:`,
    'on Ubuntu 24.04 and later, allow them with an AppArmor profile for bwrap; in a container, start it with --privileged.',
  ].join(' ');
}
