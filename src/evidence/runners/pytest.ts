import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../workspace/folders.ts';
import { readEvents } from './events.ts';
import { keepPrefix, mayUse } from './probe.ts';
import type { Hook, Probe, Runner } from './runner.ts';

const PLUGIN = 'autobuild_pytest';

export const pytest: Runner = { name: 'pytest', oneFile: 'pytest <file>', hook, read: readEvents };

/** As an entry point, a plugin that is lost with PYTHONPATH is merely absent. Named with `-p`, it would fail the run. */
function hook(probe: Probe): Hook | undefined {
  if (!mayUse(probe, /\b(python[\d.]*|py\.?test)\b/, /\.py$|^(pyproject\.toml|pytest\.ini)$/)) return undefined;
  const folder = join(probe.folder, 'python');
  const metadata = join(folder, `${PLUGIN}-1.dist-info`);
  mkdirSync(metadata, { recursive: true });
  copyFileSync(packageFile('assets', 'runners', `${PLUGIN}.py`), join(folder, `${PLUGIN}.py`));
  writeFileSync(join(metadata, 'METADATA'), `Metadata-Version: 2.1\nName: ${PLUGIN}\nVersion: 1\n`);
  writeFileSync(join(metadata, 'entry_points.txt'), `[pytest11]\n${PLUGIN} = ${PLUGIN}\n`);
  // Scripts such as `PYTHONPATH=src pytest` replace the variable.
  const programs = ['pytest', 'python', 'python3', 'coverage', 'uv', 'poetry'];
  const shims = Object.fromEntries(programs.map((program) => [program, keepPrefix(program, 'PYTHONPATH', folder)]));
  return { prefixes: { PYTHONPATH: folder }, shims };
}
