import { constants, copyFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { globSync } from 'tinyglobby';
import { clearInside } from './files.ts';

export type Setting = [name: string, value: string];

const MAX_SETTINGS_BYTES = 64 * 1024;
const DATABASE_NAME = /database|(^|_)(db|pg(host|database)|postgres|mysql|mongo(db)?|redis)(_|$)/i;
const DATABASE_URL = /^(jdbc:|(postgres(ql)?|mysql|mariadb|mongodb|rediss?|sqlserver|mssql)(\+\w+)?:\/\/)/;

/** The files of the user's checkout that `copy` names, directly, by folder or by pattern. */
export function findCopiedFiles(root: string, patterns: string[]): string[] {
  const found = patterns.flatMap((pattern) => {
    if (statSync(join(root, pattern), { throwIfNoEntry: false })?.isFile()) return [join(pattern)];
    const dependencies = pattern.includes('node_modules') ? [] : ['**/node_modules/**'];
    return globSync(pattern, {
      cwd: root,
      dot: true,
      ignore: ['.git/**', '.guardkit/{runs,worktrees}/**', ...dependencies],
    });
  });
  return [...new Set(found)].filter((path) => !path.startsWith('../'));
}

export function copyFiles(from: string, paths: string[], to: string): void {
  for (const path of paths.filter((candidate) => existsSync(join(from, candidate)))) {
    copyFileSync(join(from, path), clearInside(to, path), constants.COPYFILE_FICLONE);
  }
}

/** The names and values in a small text file: dotenv, JSON, YAML, INI, or a bare key. */
export function settingsIn(file: string): Setting[] {
  if (statSync(file).size > MAX_SETTINGS_BYTES) return [];
  const text = new TextDecoder().decode(readFileSync(file)).replaceAll('\r\n', '\n').trim();
  if (text.includes('\0')) return [];
  if (text.startsWith('-----BEGIN') || /^[\w+/.-]+=*$/.test(text)) return [['key', text]];
  if (/(^|[/.])env(rc)?(\.[\w.-]+)?$/.test(file))
    return Object.entries(parseEnv(text)).map(([name, value]) => [name, String(value)]);
  const pairs = text.matchAll(/([\w.-]+)["']?[ \t]*[:=][ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'{[]\S*))/g);
  return [...pairs].map(([, name = '', double, single, bare]) => [
    name,
    double?.replaceAll('\\n', '\n') ?? single ?? bare ?? '',
  ]);
}

/** A database that all checkouts would share. One in a file of the checkout is not shared. */
export function namesDatabase([name, value]: Setting): boolean {
  const isLocalFile = /^(sqlite|file:\.|:memory:|\.\/)/.test(value);
  return DATABASE_URL.test(value) || (DATABASE_NAME.test(name) && value !== '' && !isLocalFile);
}
