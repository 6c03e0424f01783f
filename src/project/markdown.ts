import type { Nodes, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';

// Only the blocks matter, and inline markup is the slow part.
const INLINE = ['attention', 'autolink', 'characterEscape', 'characterReference', 'codeText', 'htmlText'];
const LINKS = ['definition', 'labelEnd', 'labelStartImage', 'labelStartLink'];

/** The top-level blocks. Text inside them is as it was written, markup included. */
export function parseBlocks(markdown: string): RootContent[] {
  return fromMarkdown(withOuterFencesWidened(markdown), { extensions: [{ disable: { null: [...INLINE, ...LINKS] } }] })
    .children;
}

/** The words of a heading or paragraph, with its line breaks. */
export function textOf(node: Nodes): string {
  if ('value' in node) return node.value;
  return 'children' in node ? node.children.map(textOf).join('') : '\n';
}

/**
 * People put ```sh inside ```markdown. To Markdown the inner block's end closes the outer one, and the outer one's end
 * opens a new block that swallows the headings after it. Where the fences pair up as nested, they are read so.
 */
function withOuterFencesWidened(markdown: string): string {
  if (/^ *(`{4}|~{3})/m.test(markdown)) return markdown;
  let depth = 0;
  const widened = markdown.replace(/^ *```([^`\n]*)$/gm, (fence, language: string) => {
    const opens = depth === 0 || language.trim() !== '';
    depth += opens ? 1 : -1;
    return depth === (opens ? 1 : 0) ? fence.replace('`', '``') : fence;
  });
  return depth === 0 ? widened : markdown;
}
