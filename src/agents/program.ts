import { realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Fault } from '../model/fault.ts';
import { findExecutable, isExecutable } from '../workspace/executable.ts';

const SCRIPT = /^[^-\s]\S*\.(?:[cm]?[jt]s|py|rb|sh)$/;

export interface Program {
  argv: string[];
  /** The folders that the sandbox must show for it to start. */
  readable: string[];
}

/**
 * Pins a configured command to the user's checkout. It starts in a folder that a player has written to, where a
 * relative path would name the player's copy.
 */
export function locateProgram([name = '', ...args]: string[], root: string): Program {
  const program = findExecutable(name) ?? resolve(root, name);
  if (!isExecutable(program)) throw notFound(`The agent program "${name}" was not found or is not executable`);
  const [script = ''] = args;
  if (SCRIPT.test(script) && !stat(resolve(root, script)))
    throw notFound(`The agent's script ${resolve(root, script)} does not exist`);

  const located = args.map((argument) => locateArgument(argument, root));
  const paths = [program, ...located.flatMap(({ path }) => path ?? [])];
  const folders = paths.flatMap((path) => [path, realpathSync(path)]).map(folderOf);
  return {
    argv: [program, ...located.map(({ argument }) => argument)],
    readable: [...new Set(folders.flatMap(withLibraries))],
  };
}

function locateArgument(argument: string, root: string): { argument: string; path?: string } {
  const flag = /^--?[\w-]+=/.exec(argument)?.[0] ?? '';
  const value = argument.slice(flag.length);
  const path = resolve(root, value);
  const entry = stat(path);
  // A bare word such as `test` is a subcommand even when a folder has that name, and `.` is where the agent works.
  const named = entry?.isFile() || (entry?.isDirectory() && value.includes('/') && path !== root);
  return named ? { argument: flag + path, path } : { argument };
}

/** A script's packages lie in the folders above it, and a virtual environment's beside its `bin`. */
function withLibraries(folder: string): string[] {
  const found = stat(join(folder, '..', 'pyvenv.cfg')) ? [dirname(folder)] : [folder];
  for (let above = folder; above !== dirname(above); above = dirname(above))
    found.push(...['node_modules', 'package.json'].map((name) => join(above, name)).filter((path) => stat(path)));
  return found;
}

function folderOf(path: string): string {
  return stat(path)?.isDirectory() ? path : dirname(path);
}

/** An argument can be any text, such as a whole script, which is too long for a file name. */
function stat(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function notFound(what: string): Fault {
  return new Fault('unavailable', `${what}. Install it, or correct "agents" in autobuild.yaml.`);
}
