import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../workspace/folders.ts';
import { readEvents } from './events.ts';
import { keepPrefix } from './probe.ts';
import type { Hook, Probe, Runner } from './runner.ts';

/** Every Node process of the command loads `preload.cjs`, which finds out whether it is in a runner, and which. */
export function hookNode({ folder }: Probe): Hook {
  const stub = join(folder, 'preload.cjs');
  const preload = packageFile('assets', 'runners', 'preload.cjs');
  writeFileSync(stub, `require(${JSON.stringify(preload)}).attach(__dirname);\n`);
  const option = `--require=${JSON.stringify(stub)}`;
  // Scripts such as `NODE_OPTIONS=--experimental-vm-modules jest` replace the variable.
  return { prefixes: { NODE_OPTIONS: option }, shims: { node: keepPrefix('node', 'NODE_OPTIONS', option) } };
}

const hooked = { hook: hookNode, read: readEvents };

/** Each has a file of its name in `assets/runners/`. */
export const NODE_RUNNERS: Runner[] = [
  { name: 'node:test', oneFile: 'node --test <file>', ...hooked },
  { name: 'vitest', oneFile: 'npx vitest run <file>', ...hooked },
  { name: 'jest', oneFile: 'npx jest <file>', ...hooked },
  { name: 'mocha', oneFile: 'npx mocha <file>', ...hooked },
];
