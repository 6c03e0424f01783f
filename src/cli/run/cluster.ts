import { join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import type { Job } from '../../cluster/protocol.ts';
import { Fault } from '../../model/fault.ts';
import type { RunState } from '../../model/state.ts';
import { abridge } from '../../model/text.ts';
import { readRun, unattended } from '../../runs/read.ts';
import { runProcess } from '../../workspace/process.ts';
import type { Preparation, PreparedRun, RunFlags } from './definition.ts';
import { ceiling } from './preflight.ts';

/** The prepared run as it is, or with `--cluster` the same run on workers. This machine then needs no agent. */
export async function placed(
  { repository, flags, settings, resumed }: Preparation<RunFlags>,
  jobOf: (state: RunState) => Job,
  prepared: PreparedRun,
): Promise<PreparedRun> {
  if (flags.cluster === undefined) return prepared;
  const { onCluster } = await withTemporal(import('../../cluster/client/engine.ts'));
  const engine = await onCluster(repository, resumed?.dispatch ?? { address: flags.cluster }, jobOf);
  const terms = [`cluster: ${flags.cluster}; each worker uses its own account and sandbox`, ceiling(settings)];
  const notices = [{ level: 'info', text: `  ${terms.join('\n  ')}` } as const, ...(prepared.notices ?? [])];
  return { ...prepared, roles: [], engine, notices };
}

export function fromAfar(): Promise<typeof import('../../cluster/client/afar.ts')> {
  return withTemporal(import('../../cluster/client/afar.ts'));
}

/** Only a client writes the journal and brings the work home, so one attaches to a run that is ending. */
export async function attachToTheEnd(root: string, { id, command, settings }: RunState): Promise<RunState> {
  const argv = [...process.argv.slice(0, 2), ...command, '--resume'];
  const { output } = await runProcess(argv, { cwd: join(root, settings.project.folder) });
  const state = readRun(root, id);
  if (!unattended(root, state)) return state;
  throw new Fault(
    'environment',
    `The work of ${id} could not be brought back from the cluster.\n${abridge(output.trim(), 2000)}`,
  );
}

/** A module that needs Temporal's packages, which are optional. */
export async function withTemporal<Module>(loading: Promise<Module>): Promise<Module> {
  try {
    return await loading;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') throw error;
    const wanted = Object.entries(manifest.peerDependencies).filter(([name]) => name.startsWith('@temporalio/'));
    const command = `npm install --global ${wanted.map(([name, version]) => `${name}@${version}`).join(' ')}`;
    throw new Fault('unavailable', `A cluster needs Temporal's packages. Install them beside autobuild: ${command}`);
  }
}
