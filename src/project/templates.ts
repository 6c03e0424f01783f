import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Fault } from '../model/fault.ts';
import { packageFile } from '../workspace/folders.ts';
import { didYouMean } from './nearest.ts';
import { confined, namesIn, realPath } from './text-file.ts';

export interface TemplateFile {
  /** From the template's `templates/` folder. */
  path: string;
  file: string;
  bytes: number;
}

export interface Template {
  /** In alphabetical order. */
  files: TemplateFile[];
  /** Links that lead outside the template folders. */
  refused: string[];
}

/** The project's template of this name, else the user's, else ours. */
export function findTemplate(root: string, name: string): Template {
  const shown = JSON.stringify(name);
  if (/[/\\\0]|^\.{0,2}$/.test(name)) {
    throw new Fault('invalid', `The template name ${shown} is refused: it leads outside the template folders.`);
  }
  const shelves = shelvesOf(root);
  const folder = shelves.map((shelf) => join(shelf, name)).find(existsSync);
  if (!folder) {
    const known = templateNames(root);
    throw new Fault(
      'invalid',
      `Template ${shown} not found.${didYouMean(name, known)} There are: ${known.join(', ')}.`,
    );
  }
  if (![folder, join(folder, 'templates')].filter(existsSync).every((path) => confined(path, shelves))) {
    throw new Fault('invalid', `Template ${shown} is refused: it is a link that leads outside the template folders.`);
  }
  return listTemplate(join(folder, 'templates'), shelves);
}

export function templateNames(root: string): string[] {
  const folders = (shelf: string): string[] =>
    namesIn(shelf).filter((name) => existsSync(join(shelf, name, 'templates')));
  return [...new Set(shelvesOf(root).flatMap(folders))].sort();
}

/** The user's own folder may be a link. The project's may not: anyone who can commit could aim it anywhere. */
function shelvesOf(root: string): string[] {
  return [
    join(realPath(root) ?? root, '.guardkit', 'templates'),
    realPath(join(homedir(), '.agentecflow', 'templates')),
    realPath(packageFile('assets', 'templates')),
  ].filter((shelf) => shelf !== undefined);
}

function listTemplate(top: string, shelves: string[]): Template {
  const template: Template = { files: [], refused: [] };
  const seen = new Set([realPath(top)]);
  const pending = namesIn(top);
  for (const path of pending) {
    const file = confined(join(top, path), shelves);
    const stats = file === undefined ? undefined : statSync(file);
    if (!file || !stats) template.refused.push(path);
    else if (stats.isFile() && /\.template$/i.test(path)) template.files.push({ path, file, bytes: stats.size });
    else if (stats.isDirectory() && !seen.has(file)) {
      seen.add(file);
      for (const name of namesIn(file)) pending.push(`${path}/${name}`);
    }
  }
  template.files.sort((a, b) => (a.path.toLowerCase() < b.path.toLowerCase() ? -1 : 1));
  return template;
}
