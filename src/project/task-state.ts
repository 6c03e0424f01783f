import { isMap } from 'yaml';
import { Fault } from '../model/fault.ts';
import { findFrontmatter } from './frontmatter.ts';
import { readTextFile, replaceFile } from './text-file.ts';
import { setKey, spliced } from './yaml-edit.ts';
import { parseYaml } from './yaml-source.ts';

/** Replaces the `autobuild_state` block of the file at this absolute path. Every other byte stays. */
export function writeTaskState(file: string, state: Record<string, unknown>): void {
  setFrontmatterKey(file, 'autobuild_state', state);
}

/** A file that is gone, has no frontmatter, or is in the middle of an edit and does not parse is left alone. */
export function setFrontmatterKey(file: string, key: string, value: unknown): void {
  try {
    const before = readTextFile(file, file);
    const after = withKey(before, key, value);
    if (after !== before) replaceFile(file, after);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
  }
}

function withKey(text: string, key: string, value: unknown): string {
  const fences = findFrontmatter(text);
  if (fences?.body === undefined) return text;
  const yaml = text.slice(fences.start, fences.end);
  const map = parseYaml(yaml, key).document.contents;
  if (!isMap(map)) return text;
  const edited = spliced(yaml, [setKey(yaml, map, key, value)]);
  // Throws if the change would break the file, as when something else refers to an anchor in the old value.
  parseYaml(edited, key);
  return text.slice(0, fences.start) + edited + text.slice(fences.end);
}
