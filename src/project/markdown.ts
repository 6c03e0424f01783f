import type { Nodes, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';

// Only the blocks matter, and inline markup is the slow part.
const INLINE = ['attention', 'autolink', 'characterEscape', 'characterReference', 'codeText', 'htmlText'];
const LINKS = ['definition', 'labelEnd', 'labelStartImage', 'labelStartLink'];

const PIECE_LENGTH = 8000;
/** A fenced block or a comment, which is passed over, or the empty match where a top-level block or item begins. */
const BOUNDARY =
  /^ *(`{3,}|~{3,})[\s\S]*?(?:^ *\1|(?![\s\S]))|^<!--[\s\S]*?(?:-->|(?![\s\S]))|^(?=(?:#+|[-*+]|\d+\.) )|(?<=\n\n)(?=\w)/gm;

/** The top-level blocks. Text inside them is as it was written, markup included, and an indented list is a list. */
export function parseBlocks(markdown: string): RootContent[] {
  const source = withOuterFencesWidened(withNestingCapped(markdown.replaceAll('\u00a0', ' ')));
  const extensions = [{ disable: { null: [...INLINE, ...LINKS, 'codeIndented'] } }];
  return piecesOf(source).flatMap((piece) => fromMarkdown(piece, { extensions }).children);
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

/** The parser's time grows with the square of the depth, so what lies deeper than anyone writes is taken for text. */
function withNestingCapped(markdown: string): string {
  return markdown
    .replace(/^([ \t]{40})[ \t]+/gm, '$1')
    .replace(/^(?:[ \t]*(?:[-*+][ \t]|\d{1,9}[.)][ \t]|>)){8}/gm, '$&\\');
}

/** The parser slows down faster than a text grows, so it gets a long one in pieces. */
function piecesOf(markdown: string): string[] {
  const starts = [0];
  for (const { 0: skipped, index } of markdown.matchAll(BOUNDARY)) {
    if (!skipped && index - (starts.at(-1) ?? 0) > PIECE_LENGTH) starts.push(index);
  }
  return starts.map((start, at) => markdown.slice(start, starts[at + 1]));
}
