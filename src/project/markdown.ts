import type { Nodes, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';

// Only the blocks matter, and inline markup is the slow part.
const INLINE = ['attention', 'autolink', 'characterEscape', 'characterReference', 'codeText', 'htmlText'];
const LINKS = ['definition', 'labelEnd', 'labelStartImage', 'labelStartLink'];

/** The top-level blocks. Text inside them is as it was written, markup included. */
export function parseBlocks(markdown: string): RootContent[] {
  return fromMarkdown(markdown, { extensions: [{ disable: { null: [...INLINE, ...LINKS] } }] }).children;
}

/** The words of a heading or paragraph, with its line breaks. */
export function textOf(node: Nodes): string {
  if ('value' in node) return node.value;
  return 'children' in node ? node.children.map(textOf).join('') : '\n';
}
