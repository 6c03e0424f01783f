import type { Task } from './task.ts';

/** What guidance is chosen by. */
export type Subject = Pick<Task, 'title' | 'description' | 'tags'>;

/** A line for the log that says what was chosen, and why. */
export interface Note {
  level: 'info' | 'warning';
  text: string;
}

/** Paths such as `src/api/users.py` and `conftest.py` in a task's text, in lower case. */
export function pathsNamedIn({ title, description }: Subject): string[] {
  const words = `${title} ${description}`
    .toLowerCase()
    .replaceAll('\\', '/')
    .split(/[^\p{L}\p{N}_./:@-]+/u);
  const isPath = (word: string): boolean => !word.includes('://') && /\w\/|\w\w\.[a-z]{1,5}\b/.test(word);
  return [...new Set(words)].filter(isPath).map((word) => word.replace(/:.*|\.$/, ''));
}
