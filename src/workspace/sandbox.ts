import { Fault } from '../model/fault.ts';
import { oneLine } from '../model/text.ts';
import { findExecutable } from './executable.ts';
import { runProcess } from './process.ts';
import { bubblewrap } from './sandbox/bubblewrap.ts';
import { layOut, type Policy } from './sandbox/rules.ts';
import { seatbelt } from './sandbox/seatbelt.ts';

const WANTS_DOCKER = /docker\.sock|docker daemon|docker API|valid Docker environment|working container runtime/i;

export function sandboxed(policy: Policy, argv: string[]): string[] {
  if (process.platform === 'darwin') return seatbelt(layOut(policy), argv);
  const program = findExecutable('bwrap');
  if (program) return bubblewrap(program, layOut(policy), argv);
  throw noSandbox(
    'The sandbox needs bubblewrap, and bwrap is not on PATH. Install it, for example with `sudo apt install bubblewrap`.',
  );
}

/** Starts the sandbox once, so that a machine without one is found out before anything is spent. */
export async function probeSandbox(): Promise<void> {
  const policy = { empty: ['/tmp'], hidden: [], secret: [], needed: [], readable: [], writable: [], replaced: [] };
  const { exitCode, output } = await runProcess(sandboxed(policy, ['/bin/sh', '-c', ':']), {
    cwd: '/',
    timeoutMs: 20_000,
  });
  if (exitCode !== 0) throw noSandbox(explain(oneLine(output)));
}

/** A line for the output of a failed command that seems to have wanted Docker. */
export function dockerHint(output: string): string {
  const hint =
    "autobuild: the sandbox hides Docker's socket. To allow it, set sandbox.docker to true in autobuild.yaml.";
  return WANTS_DOCKER.test(output) ? `\n${hint}\n` : '';
}

function noSandbox(cause: string): Fault {
  const otherwise = 'Or pass --no-sandbox, which lets agents and project commands do whatever you can.';
  return new Fault('unavailable', `${cause}\n${otherwise}`);
}

function explain(output: string): string {
  if (process.platform === 'darwin')
    return `The sandbox cannot start (${output}). It does not work inside another one.`;
  return [
    `The sandbox cannot start (${output}). Bubblewrap needs user namespaces:`,
    'on Ubuntu 24.04 and later, allow them with an AppArmor profile for bwrap; in a container, start it with --privileged.',
  ].join(' ');
}
