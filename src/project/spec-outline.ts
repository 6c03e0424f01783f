import { parseBlocks, textOf } from './markdown.ts';

export interface Line {
  number: number;
  text: string;
}

/** A heading, and the lines from it to the next heading of any depth. */
export interface Part {
  depth: number;
  title: string;
  line: number;
  lines: Line[];
}

/** Every heading in order, after a part of depth 0 for what comes before the first. */
export function outline(markdown: string): Part[] {
  const lines = markdown.split('\n').map((text, index) => ({ number: index + 1, text }));
  const headings = parseBlocks(markdown).flatMap((block) => {
    const line = block.position?.start.line ?? 1;
    // A rule straight under a paragraph is meant as a rule, though Markdown makes a heading of the two.
    if (block.type !== 'heading' || block.position?.end.line !== line) return [];
    return { depth: block.depth, title: textOf(block).trim(), line };
  });
  return [{ depth: 0, title: '', line: 0 }, ...headings].map((heading, index) => ({
    ...heading,
    lines: lines.slice(heading.line, (headings[index]?.line ?? lines.length + 1) - 1),
  }));
}

/** Each part with such a title, followed by the parts below it. The document's own title opens no section. */
export function section(parts: Part[], title: RegExp): Part[] {
  let depth: number | undefined;
  return parts.filter((part, index) => {
    if (depth !== undefined && part.depth <= depth) depth = undefined;
    const isName = index === 1 && part.depth === 1;
    if (depth === undefined && !isName && title.test(unmarked(part.title).replace(/^\P{L}+/u, ''))) depth = part.depth;
    return depth !== undefined;
  });
}

/** Without emphasis and code marks. */
export function unmarked(text: string): string {
  return text.replace(/[*`]|__/g, '').trim();
}

/** The first `Label: value`, whether the label is plain, bold or in a list. */
export function labelled(lines: Line[], label: string): Line | undefined {
  const pattern = new RegExp(`^\\s*(?:[-*+]\\s+)?[*_]*(?:${label})[*_]*\\s*[:：](?:\\*\\*|__)?(.*)$`, 'i');
  for (const { number, text } of lines) {
    const value = pattern.exec(text)?.[1];
    if (value !== undefined) return { number, text: value.trim() };
  }
  return undefined;
}
