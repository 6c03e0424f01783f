import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../src/workspace/folders.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

/** Makes a program of its own out of a script, which imports from src/workspace as `./name.ts`. */
export function bundle(script: string) {
  const folder = temporaryFolder();
  const outfile = join(folder, 'main.mjs');
  writeFiles(folder, { 'package.json': '{}' });
  symlinkSync(packageFile('assets'), join(folder, 'assets'));
  buildSync({
    stdin: { contents: script, resolveDir: packageFile('src/workspace') },
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
    outfile,
  });
  return outfile;
}

export function launch(program: string, ...args: string[]) {
  const child = spawn(process.execPath, [program, ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, said: once(child.stdout, 'data').then(([data]) => String(data).trim()), ended: once(child, 'exit') };
}

export const hasProc = existsSync('/proc/self/task');

/** A server that prints its port. Whether that port answers shows whether it lives, from any process namespace. */
export const SERVER = `node -e "net.createServer().listen(0, '127.0.0.1', function () { console.log(String(this.address().port)) })"`;

export function answers(port: string) {
  const socket = connect(Number(port), '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
