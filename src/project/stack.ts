import { join } from 'node:path';
import type { Manifest } from './manifest.ts';
import { pathsNamedIn, type Subject } from './subject.ts';
import { isFile, namesIn, readTextFile } from './text-file.ts';

/** A file's name, and the names by which people call its stack. */
const SIGNS: [file: RegExp, stack: string[]][] = [
  [/^package\.json$|\.[cm]?jsx?$/, ['javascript', 'js', 'node', 'nodejs']],
  [/^tsconfig.*\.json$|\.[cm]?tsx?$/, ['typescript', 'ts', 'node', 'nodejs']],
  [/\.[jt]sx$/, ['react']],
  [/^pyproject\.toml$|^requirements.*\.txt$|\.py$/, ['python']],
  [/^go\.mod$|\.go$/, ['go', 'golang']],
  [/^cargo\.toml$|\.rs$/, ['rust']],
  [/^pom\.xml$|^build\.gradle|\.java$/, ['java']],
  [/\.kts?$/, ['kotlin']],
  [/\.(slnx?|csproj|cs)$/, ['dotnet', 'csharp', 'c#']],
  [/^gemfile$|\.rb$/, ['ruby']],
  [/^composer\.json$|\.php$/, ['php']],
];
const DEPENDENCY_FILES = ['package.json', 'pyproject.toml', 'requirements.txt'];

/** Words for the languages and frameworks in play, from the project's files, its manifest and the task. */
export function stackOf(root: string, manifest: Manifest | undefined, task: Subject): Set<string> {
  const files = [...namesIn(root).map((name) => name.toLowerCase()), ...pathsNamedIn(task)];
  const signs = SIGNS.filter(([sign]) => files.some((file) => sign.test(file))).flatMap(([, stack]) => stack);
  const declared = [manifest?.template ?? '', ...(manifest?.stack ?? []), ...task.tags].flatMap(wordsOf);
  return new Set([...signs, ...declared, ...dependenciesOf(root)]);
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{N}#+]*/gu) ?? [];
}

/** Each of these files begins a line or a quoted string with a dependency's name. */
function dependenciesOf(root: string): string[] {
  return DEPENDENCY_FILES.filter((name) => isFile(join(root, name))).flatMap(
    (name) =>
      readTextFile(join(root, name), name)
        .toLowerCase()
        .match(/(?<=^|["']@?)[a-z][\w-]*/gm) ?? [],
  );
}
