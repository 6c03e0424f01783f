import { posix } from 'node:path';
import type { Commands } from '../../model/settings.ts';
import { shellQuote } from '../shell.ts';

/** A commit's files, as seen from one folder of it. Paths are relative to that folder, and may begin with `..`. */
export interface ProjectFolder {
  /** From the repository's root; empty for the root. */
  path: string;
  /** Every file below it. */
  files: string[];
  /** `.`, `..` and so on, up to the repository's root. */
  upwards: string[];
  has(path: string): boolean;
  /** The text of each file, empty for one that is absent. */
  read(paths: string[]): Promise<string[]>;
}

export interface Toolchain {
  /** The name of a file that makes its folder a project of this kind. */
  manifest: RegExp;
  /** Commands to be run in that folder. */
  detect(folder: ProjectFolder): Promise<Commands>;
  /** A test command for a folder that has test files and no manifest that says how to run them. */
  looseTests?(folder: ProjectFolder): Promise<string | undefined>;
}

export function inFolder(folder: string, command: string): string {
  return posix.normalize(folder) === '.' ? command : `(cd ${shellQuote(folder)} && ${command})`;
}

/** The path from one of `upwards` back down to the folder. */
export function pathFrom(above: string, folder: ProjectFolder): string {
  return posix.relative(posix.join('/', folder.path, above), posix.join('/', folder.path));
}
