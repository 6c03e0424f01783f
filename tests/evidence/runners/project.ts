import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runTests, type TestRequest, type TestRun } from '../../../src/evidence/runners/run-tests.ts';
import type { Checkout } from '../../../src/workspace/checkout.ts';
import { packageFile } from '../../../src/workspace/folders.ts';
import { runProcess } from '../../../src/workspace/process.ts';
import { type Files, temporaryFolder, writeFiles } from '../../support/repository.ts';

/** A project in a plain folder, with the runners that this repository has installed. */
export function project(files: Files, added: NodeJS.ProcessEnv = {}) {
  const folder = temporaryFolder();
  const [root, temp] = [join(folder, 'my project'), join(folder, 'temp')];
  writeFiles(root, { 'package.json': '{}', ...files });
  mkdirSync(temp);
  symlinkSync(packageFile('node_modules'), join(folder, 'node_modules'));
  const PATH = `${join(folder, 'node_modules/.bin')}:${process.env.PATH}`;
  const env = { ...process.env, CI: undefined, npm_config_update_notifier: 'false', HOME: temp, PATH, ...added };
  const run: Checkout['run'] = (command, options) =>
    runProcess(['/bin/sh', '-c', command], { ...options, cwd: root, env: { ...env, ...options.env } });
  const checkout = { root, cwd: root, temp, env, run } as Checkout;
  return {
    root,
    run: (command: string, request: Partial<TestRequest> = {}) =>
      runTests(checkout, { command, label: 'test', timeoutMs: 100_000, ...request }),
  };
}

/** Each result on a line, in a fixed order. */
export function listed({ tests }: TestRun) {
  return tests
    ?.map(({ status, file, line, name }) =>
      `${status} ${file ?? ''}${line ? `:${line}` : ''} ${name.join(' > ')}`.trim(),
    )
    .sort();
}

export function messageOf({ tests }: TestRun, nameOrFile: string) {
  return tests?.find(({ name, file, status }) => status === 'failed' && (name.at(-1) ?? file) === nameOrFile)?.message;
}

export function covered({ coverage }: TestRun) {
  if (!(coverage instanceof Map)) return coverage;
  const summaries = [...coverage].map(([path, { lines, branches }]) => {
    const numbers = (ran: boolean) => [...lines.keys()].filter((line) => lines.get(line) === ran).sort((a, b) => a - b);
    const taken = branches.filter((branch) => branch.taken).length;
    return [path, { ran: numbers(true), missed: numbers(false), branches: `${taken}/${branches.length}` }];
  });
  return Object.fromEntries(summaries);
}
