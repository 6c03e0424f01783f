const HEADING = /^ {0,3}(#{1,6})[ \t](.*)$/;
const FENCE = /^\s*(`{3,}|~{3,})([^`]*)$/;
const COMMENT = /^ {0,3}<!--[\s\S]*?(?:-->|(?![\s\S]))/gm;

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

/** Every heading in order, after a part of depth 0 for what comes before the first. Comments are passed over. */
export function outline(markdown: string): Part[] {
  const parts: Part[] = [{ depth: 0, title: '', line: 0, lines: [] }];
  // Text that is pasted from a web page has no-break spaces.
  const visible = markdown.replaceAll('\u00a0', ' ').replace(COMMENT, (comment) => comment.replace(/[^\n]/g, ''));
  let fence: string | undefined;
  for (const [index, text] of visible.split('\n').entries()) {
    const [, marks, title] = (!fence && HEADING.exec(text)) || [];
    if (marks) parts.push({ depth: marks.length, title: (title ?? '').trim(), line: index + 1, lines: [] });
    else parts.at(-1)?.lines.push({ number: index + 1, text });
    const [, found, language] = FENCE.exec(text) ?? [];
    if (!fence) fence = found;
    else if (found?.startsWith(fence) && !language?.trim()) fence = undefined;
  }
  return parts;
}

/** Each part with such a title, followed by the parts below it. The document's own title opens no section. */
export function section(parts: Part[], title: RegExp, deepest = 6): Part[] {
  let depth: number | undefined;
  return parts.filter((part, index) => {
    if (depth !== undefined && part.depth <= depth) depth = undefined;
    const isName = index === 1 && part.depth === 1;
    const mayOpen = depth === undefined && !isName && part.depth <= deepest;
    if (mayOpen && title.test(unmarked(part.title).replace(/^\P{L}+/u, ''))) depth = part.depth;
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
