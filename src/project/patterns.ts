import { extname } from 'node:path';
import { Fault, messageOf } from '../model/fault.ts';
import { type Manifest, NO_TEMPLATE } from './manifest.ts';
import { type Note, pathsNamedIn, type Subject } from './subject.ts';
import { findTemplate, type TemplateFile } from './templates.ts';
import { normalised, readTextFile } from './text-file.ts';

const MOST_FILES = 5;
const MOST_TOKENS = 2500;
const FILES_WITHOUT_MATCH = 3;
const BYTES_PER_TOKEN = 4;
const MOST_NAMES_LOGGED = 20;

interface Choice extends TemplateFile {
  reason: string;
}

/** The section of the player's prompt that shows how this stack's code is written. */
export function patternsFor(root: string, manifest: Manifest, task: Subject, log: Note[]): string | undefined {
  if (!manifest.template) throw new Fault('invalid', `${manifest.path} names no template.`);
  if (manifest.template === NO_TEMPLATE) return undefined;
  const { files, refused } = findTemplate(root, manifest.template);
  for (const path of refused) {
    log.push({ level: 'warning', text: `Pattern refused: ${path} is a link that leads outside the template folders.` });
  }
  if (files.length === 0) log.push({ level: 'info', text: `Template ${manifest.template} has no .template files.` });

  const chosen = choose(files, task);
  const section = fill(introduction(manifest.template), chosen, log);
  const wanted = new Set(chosen.map(({ path }) => path));
  logSkipped(
    log,
    files.filter(({ path }) => !wanted.has(path)),
    'no tag or path of the task matches',
  );
  return section;
}

function introduction(template: string): string {
  return `## Stack Pattern Reference (from ${template} template)

These files show how code is laid out and written in this stack. Follow them where they fit the task. Put real names in
place of the {{Placeholders}}. Where the project's own code does it another way, follow the project.`;
}

/** Best first. A word that few files share, such as `crud`, says more than one that all do, such as `src`. */
function choose(files: TemplateFile[], task: Subject): Choice[] {
  const wanted = new Set([...task.tags.map((tag) => tag.toLowerCase()), ...pathsNamedIn(task).flatMap(segmentsOf)]);
  const matching = files
    .map((file) => ({
      file,
      words: segmentsOf(file.path.replace(/\.template$/i, '')).filter((word) => wanted.has(word)),
    }))
    .filter(({ words }) => words.length > 0);
  if (matching.length === 0) {
    const reason = 'nothing matches the task, and it is among the first three';
    return files.slice(0, FILES_WITHOUT_MATCH).map((file) => ({ ...file, reason }));
  }
  const sharers = new Map<string, number>();
  for (const word of matching.flatMap(({ words }) => words)) sharers.set(word, (sharers.get(word) ?? 0) + 1);
  const weight = (words: string[]): number => words.reduce((sum, word) => sum + 1 / (sharers.get(word) ?? 1), 0);
  return matching
    .sort((a, b) => weight(b.words) - weight(a.words))
    .map(({ file, words }) => ({ ...file, reason: `matches ${words.join(', ')}` }));
}

/** Each folder, and the file's name without its extensions. */
function segmentsOf(path: string): string[] {
  const folders = path.toLowerCase().split('/');
  const stem = folders.pop()?.split('.').find(Boolean);
  return [...new Set([...folders, stem ?? ''])].filter(Boolean);
}

function fill(start: string, chosen: Choice[], log: Note[]): string | undefined {
  const parts = [start];
  const room = (): number => MOST_TOKENS * BYTES_PER_TOKEN - Buffer.byteLength(`${parts.join('\n\n')}\n\n`);
  const [tooMany, tooLong]: [Choice[], Choice[]] = [[], []];
  for (const choice of chosen) {
    if (parts.length > MOST_FILES) tooMany.push(choice);
    else if (choice.bytes > room()) tooLong.push(choice);
    else {
      const part = quote(choice, log);
      if (part === undefined) continue;
      if (Buffer.byteLength(part) > room()) tooLong.push(choice);
      else {
        parts.push(part);
        log.push({ level: 'info', text: `Pattern loaded: ${choice.path} (${choice.reason}).` });
      }
    }
  }
  logSkipped(log, tooLong, `over the limit of ${MOST_TOKENS} tokens`);
  logSkipped(log, tooMany, `over the limit of ${MOST_FILES} files`);
  return parts.length > 1 ? parts.join('\n\n') : undefined;
}

function quote({ file, path }: TemplateFile, log: Note[]): string | undefined {
  try {
    const code = normalised(readTextFile(file, path)).trimEnd();
    const fence = '`'.repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1);
    return `### ${path}\n${fence}${extname(path.replace(/\.template$/i, '')).slice(1)}\n${code}\n${fence}`;
  } catch (error) {
    log.push({ level: 'warning', text: `Pattern skipped: ${messageOf(error)}` });
    return undefined;
  }
}

function logSkipped(log: Note[], files: TemplateFile[], why: string): void {
  if (files.length === 0) return;
  const names = files.slice(0, MOST_NAMES_LOGGED).map(({ path }) => path);
  const more = files.length > names.length ? ` and ${files.length - names.length} more` : '';
  log.push({ level: 'info', text: `Patterns skipped (${why}): ${names.join(', ')}${more}.` });
}
