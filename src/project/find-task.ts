import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { Fault } from '../model/fault.ts';
import { oneLine } from '../model/text.ts';
import { idInFileName, shortId } from './ids.ts';
import { didYouMean } from './nearest.ts';
import { readTask, type Task, taskFromText } from './task.ts';
import { indexTasks } from './task-index.ts';
import { isFile } from './text-file.ts';

const MARKDOWN = /\.(md|markdown)$/i;

/** The task that an id, a Markdown file's path or a sentence stands for. */
export async function resolveTask(root: string, cwd: string, argument: string): Promise<Task> {
  const given = argument.trim();
  if (!given) throw new Fault('invalid', 'Give a task id, a Markdown file, or a sentence that says what to build.');
  const file = [cwd, root].map((folder) => resolve(folder, given)).find(isFile);
  if (file && MARKDOWN.test(given)) return readTask(root, join(realpathSync(dirname(file)), basename(file)));
  if (!file && isSentence(given, cwd)) return taskFromSentence(given);

  const index = indexTasks(root);
  const task = index.find(given);
  if (task) return task;
  if (file) throw new Fault('invalid', `${given} is not a Markdown file. A task file's name ends in .md.`);
  const where =
    MARKDOWN.test(given) || given.includes('/') ? `File ${given} not found.` : `Task ${given} not found under tasks/.`;
  const advice = didYouMean(idInFileName(given) ?? given, index.ids());
  throw new Fault('missing', `${where}${advice || ' To describe new work instead, write a whole sentence in quotes.'}`);
}

/** A mistyped id or path must not start an agent on nonsense, so doubt counts against a sentence. */
function isSentence(given: string, cwd: string): boolean {
  const words = given.split(/\s+/);
  const [first = '', last = ''] = [words[0], words.at(-1)];
  if (/^[.~]*[/\\]/.test(first) && /[/\\]/.test(last) && words.length <= 3) return false;
  if (MARKDOWN.test(last)) {
    const startsLikePath = /[/\\][^./\\]*$/.test(first) || idInFileName(first) !== undefined;
    return !startsLikePath && (words.length > 2 || isFile(resolve(cwd, last)));
  }
  // Some scripts put no spaces between words.
  if (words.length === 1)
    return /^[^/\\]*$/.test(given) && /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{4}/u.test(given);
  return !words.every((word) => /^task$|^[\w.-]*\d[\w.-]*,?$/i.test(word));
}

function taskFromSentence(sentence: string): Task {
  const title = oneLine(sentence.split('\n', 1)[0] ?? '', 100);
  return taskFromText({ id: shortId(sentence.replace(/\s+/g, ' ')), title, body: sentence });
}
