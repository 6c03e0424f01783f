import { randomUUID } from 'node:crypto';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseEnv } from 'node:util';
import { Fault } from '../model/fault.ts';
import { abridge } from '../model/text.ts';
import { afterAwake } from './clock.ts';
import type { WorkspaceContext } from './context.ts';
import { projectEnvironment } from './environment.ts';
import { Excerpt } from './excerpt.ts';
import { inspect, namesIn, readJson, writeJson } from './files.ts';
import { liveOwner, thisOwner } from './owner.ts';
import { type RunningProcess, runProcess, startProcess } from './process.ts';

export interface RunningServices {
  /** What `up` printed. */
  env: NodeJS.ProcessEnv;
  stop(): Promise<void>;
}

/** Written before `up` runs, so that `down` can follow even if we are killed. */
interface Debt {
  down: string | undefined;
  env: NodeJS.ProcessEnv;
}

const TIMEOUT_MS = 5 * 60_000;
/** Reports how the command ended and then waits, so that a server which it left in the background lives on. */
const RUN_AND_STAY = `/bin/sh -c "$1" </dev/null; printf '\\n%s %s\\n' "$0" $?; read -r _`;

/** Runs `up` outside the sandbox, from the user's checkout, where no player can have changed it. */
export async function startServices(
  context: WorkspaceContext,
  services: { up: string; down?: string },
  leaseEnv: NodeJS.ProcessEnv,
  signal: AbortSignal | undefined,
): Promise<RunningServices> {
  await settleAbandonedServices(context);
  const marker = randomUUID();
  const debt = join(debtFolder(context), `${thisOwner()}-${marker}.json`);
  const env = { ...projectEnvironment(), ...leaseEnv };
  const up = startProcess(['/bin/sh', '-c', RUN_AND_STAY, marker, services.up], { cwd: context.repository.root, env });
  writeJson(debt, { down: services.down, env: leaseEnv } satisfies Debt);
  const stop = (printed: NodeJS.ProcessEnv): Promise<void> => settle(context, debt, printed).finally(up.stop);

  const { status, printed, output } = await awaitOutcome(up, marker, signal);
  for (const [name, value = ''] of Object.entries(printed)) context.secrets.learn(name, value);
  if (status === '0') return { env: printed, stop: () => stop(printed) };
  await stop(printed);
  signal?.throwIfAborted();
  const ending = status === undefined ? 'did not finish' : `exited with ${status}`;
  throw new Fault(
    'environment',
    `services.up (${services.up}) ${ending}:\n${abridge(context.secrets.redact(output), 2000)}`,
  );
}

/** Runs `down` for whatever a killed process left up. */
export async function settleAbandonedServices(context: WorkspaceContext): Promise<void> {
  const folder = debtFolder(context);
  for (const name of namesIn(folder).filter((found) => found.endsWith('.json') && liveOwner(found) === undefined)) {
    const ours = join(folder, `${thisOwner()}-${randomUUID()}.json`);
    try {
      renameSync(join(folder, name), ours);
    } catch (error) {
      if (inspect(join(folder, name))) throw error;
      continue;
    }
    await settle(context, ours, {});
  }
}

async function awaitOutcome(
  up: RunningProcess,
  marker: string,
  signal: AbortSignal | undefined,
): Promise<{ status: string | undefined; printed: NodeJS.ProcessEnv; output: string }> {
  const output = new Excerpt();
  const printed: NodeJS.ProcessEnv = {};
  let status: string | undefined;
  const cancelTimeout = afterAwake(TIMEOUT_MS, up.stop);
  signal?.addEventListener('abort', up.stop);
  if (signal?.aborted) void up.stop();
  up.stderr.setEncoding('utf8').on('data', (chunk: string) => output.add(chunk));
  for await (const line of createInterface(up.stdout)) {
    if (line.startsWith(marker)) {
      status = line.slice(marker.length + 1);
      break;
    }
    if (/^(export )?[A-Za-z_]\w*=/.test(line)) Object.assign(printed, parseEnv(line));
    output.add(`${line}\n`);
  }
  cancelTimeout();
  signal?.removeEventListener('abort', up.stop);
  // A server that goes on printing must not block on a full pipe.
  up.stdout.resume();
  return { status, printed, output: output.toString() };
}

async function settle(context: WorkspaceContext, file: string, printed: NodeJS.ProcessEnv): Promise<void> {
  const debt = readJson<Debt>(file);
  if (debt?.down) {
    const env = { ...projectEnvironment(), ...printed, ...debt.env };
    const options = {
      cwd: context.repository.root,
      env,
      timeoutMs: TIMEOUT_MS,
      filter: () => context.secrets.filter(),
    };
    const { exitCode, output } = await runProcess(['/bin/sh', '-c', debt.down], options);
    if (exitCode !== 0)
      context.notice(`services.down failed for LEASE_ID ${debt.env.LEASE_ID}: ${abridge(output, 500)}`);
  }
  rmSync(file, { force: true });
}

function debtFolder(context: WorkspaceContext): string {
  return join(context.cacheFolder, 'services');
}
