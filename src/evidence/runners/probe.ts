import { type Dirent, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findExecutable } from '../../workspace/executable.ts';
import { packageFile } from '../../workspace/folders.ts';
import { shellQuote } from '../../workspace/shell.ts';
import type { Hook, Probe } from './runner.ts';

/** What the hooks are asked to do. Paths are absolute. */
interface HookRequest {
  files: string[] | undefined;
  coverageOf: string[];
}

/** A runner that finds these takes itself for part of the test run that started us. */
const OUTER_RUNNER = /^(NODE_TEST_|VITEST|JEST_WORKER_ID$|PYTEST_(CURRENT_TEST$|XDIST_)|NODE_V8_COVERAGE$)/;

/** Writes the request and the shims into the probe's folder, and returns the variables that the command needs. */
export function installHooks({ checkout, folder }: Probe, hooks: Hook[], request: HookRequest): NodeJS.ProcessEnv {
  const prefixes: Record<string, string> = Object.assign(
    { PATH: join(folder, 'bin') },
    ...hooks.map((hook) => hook.prefixes),
  );
  const shims = hooks.flatMap((hook) => Object.entries(hook.shims ?? {}));
  writeShims(
    join(folder, 'bin'),
    shims.filter(([program]) => findExecutable(program, checkout.env.PATH)),
  );
  writeFileSync(join(folder, 'request.json'), JSON.stringify({ ...request, root: checkout.root, prefixes }));

  const env: NodeJS.ProcessEnv = {};
  for (const name of Object.keys(checkout.env)) if (OUTER_RUNNER.test(name)) env[name] = undefined;
  for (const [name, prefix] of Object.entries(prefixes)) {
    env[name] = checkout.env[name] ? prefix + separatorOf(name) + checkout.env[name] : prefix;
  }
  return env;
}

/** A shim that puts our prefix back when the script has replaced the variable. */
export function keepPrefix(program: string, name: string, prefix: string): string {
  const restored = `${shellQuote(prefix)}"\${${name}:+${separatorOf(name)}$${name}}"`;
  return `case "$${name}" in *${shellQuote(prefix)}*) ;; *) export ${name}=${restored} ;; esac\nexec ${program} "$@"`;
}

/** A shim that hands `<program> test` to the script of that name in `assets/runners/`. */
export function wrapTestCommand(program: string, { folder }: Probe): Hook {
  const wrapper = [process.execPath, packageFile('assets', 'runners', `${program}.cjs`), folder]
    .map(shellQuote)
    .join(' ');
  return { shims: { [program]: `[ "$1" = test ] && exec ${wrapper} "$@"\nexec ${program} "$@"` } };
}

/** Whether the command names a tool, or the project has one of its files at the top or one folder down. */
export function mayUse({ command, checkout: { cwd } }: Probe, word: RegExp, file: RegExp): boolean {
  const holdsOne = (entry: Dirent): boolean =>
    entry.isDirectory() &&
    !/^(\.|node_modules$)/.test(entry.name) &&
    readdirSync(join(cwd, entry.name)).some((name) => file.test(name));
  return (
    word.test(command) ||
    readdirSync(cwd, { withFileTypes: true }).some((entry) => file.test(entry.name) || holdsOne(entry))
  );
}

/** The text of each file in a folder whose name fits. Links and pipes, which a test could leave, are passed over. */
export function* readMatching(
  folder: string,
  fits: (name: string) => boolean,
): Generator<{ name: string; text: string }> {
  if (!existsSync(folder)) return;
  const entries = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  for (const name of entries.map((entry) => entry.name).sort()) {
    if (fits(name)) yield { name, text: readFileSync(join(folder, name), 'utf8') };
  }
}

/** Each shim first takes its own folder off PATH, so it can never find itself, even through a version manager. */
function writeShims(bin: string, shims: [string, string][]): void {
  const own = shellQuote(`${bin}:`);
  const leavePath = `case "$PATH" in *${own}*) PATH=\${PATH%%${own}*}\${PATH#*${own}} ;; esac`;
  mkdirSync(bin);
  for (const [program, lines] of shims) {
    writeFileSync(join(bin, program), `#!/bin/sh\n${leavePath}\n${lines}\n`, { mode: 0o755 });
  }
}

function separatorOf(variable: string): string {
  return variable.endsWith('PATH') ? ':' : ' ';
}
