import { Fault } from '../model/fault.ts';
import { normalised } from './text-file.ts';
import { parseYaml, type YamlSource } from './yaml-source.ts';

/** Offsets into a Markdown file's text. The YAML lies from `start` to `end`; an unclosed block has no `body`. */
interface Fences {
  start: number;
  end: number;
  body?: number;
}

export function findFrontmatter(text: string): Fences | undefined {
  const start = /^\s*---[ \t]*(?:\r\n?|\n)/.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const rest = text.slice(start);
  const closing = /^(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|$)/m.exec(rest);
  const inside = rest.slice(0, closing?.index);
  // A document may also begin with a horizontal rule.
  if (inside.trim() && !/^[ \t{]*["']?[\w-]+["']?[ \t]*:/m.test(inside)) return undefined;
  const end = start + inside.length;
  return { start, end, body: closing ? end + closing[0].length : undefined };
}

/** A Markdown file's frontmatter, which may be empty, and the rest. */
export function splitFrontmatter(source: string, path: string): { yaml: YamlSource; body: string } {
  const text = normalised(source);
  const fences = findFrontmatter(text);
  if (!fences) return { yaml: parseYaml('', path), body: text };
  const firstLine = text.slice(0, fences.start).split('\n').length;
  if (fences.body === undefined) {
    throw new Fault('invalid', `${path}:${firstLine - 1}: the frontmatter is never closed. End it with a "---" line.`);
  }
  return { yaml: parseYaml(text.slice(fences.start, fences.end), path, { firstLine }), body: text.slice(fences.body) };
}
