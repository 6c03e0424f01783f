import type { List, ListItem, RootContent } from 'mdast';
import { startsWithId, withoutCheckbox } from './criterion-ids.ts';
import { textOf } from './markdown.ts';

interface Section {
  depth: number;
  blocks: RootContent[];
}

const ABOUT_CRITERIA = /\b(status|verif(ied|ication)|met|results?|verdicts?|resolution|validation|check|state)\b/;
/** Tests of a heading's words, surest first. The first to find any criteria decides. */
const SECTION_NAMES: ((name: string) => boolean)[] = [
  (name) => /^(\S+ ){0,2}acceptance criteri/.test(name) && !ABOUT_CRITERIA.test(name),
  (name) => name.includes('acceptance criteri'),
  (name) => /success criteria|definition of done/.test(name),
  (name) => /^(acceptance\b|(verification |completion |exit )?criteria$|done when$)/.test(name),
];
/** Deeper than any heading: a short line in bold, or one that ends in a colon, which stands for a heading. */
const LABEL_DEPTH = 7;
const LABEL = /^(\*\*[^\n*]{1,60}\*\*:?|[\w ]{1,30}:)$/;
/** What people begin a line with that Markdown does not take for a list. */
const BULLET = /^(?:[•◦▪‣☐☑☒✅✓✔–—]\uFE0F?|-(?=\[)|(?=\[[ xX]?\] )|[a-z]\) |\(\w\) )\s*/u;
const TABLE_RULE = /^(?=.*\|)[\s|:-]+$/;

/** The text of each criterion in a task's body. */
export function findCriteria(blocks: RootContent[]): string[] {
  for (const isName of SECTION_NAMES) {
    const found = sectionsNamed(isName, blocks).flatMap(criteriaIn);
    if (found.length > 0) return found;
  }
  return [];
}

function sectionsNamed(isName: (name: string) => boolean, blocks: RootContent[]): Section[] {
  const sections: Section[] = [];
  let open: Section | undefined;
  for (const [index, block] of blocks.entries()) {
    const depth = depthOf(block);
    if (open && depth !== undefined && depth <= open.depth && !hasOwnId(block)) {
      // A label straight after a label heads a group, and so may those that follow.
      if (depth === LABEL_DEPTH && open.blocks.length === 0) open.depth--;
      else open = undefined;
    }
    if (open) open.blocks.push(block);
    else if (depth !== undefined && isName(nameOf(block, index))) {
      open = { depth, blocks: [] };
      sections.push(open);
    }
  }
  return sections;
}

function depthOf(block: RootContent): number | undefined {
  if (block.type === 'heading') return block.depth;
  return block.type === 'paragraph' && LABEL.test(textOf(block)) ? LABEL_DEPTH : undefined;
}

/** A heading's words, without a remark in brackets. A title such as "Fix the acceptance criteria" names no section. */
function nameOf(block: RootContent, index: number): string {
  const words =
    textOf(block)
      .toLowerCase()
      .replace(/\((?!acceptance)[^()]*\)/g, '')
      .match(/\p{L}+/gu) ?? [];
  const isTitle = index === 0 && block.type === 'heading' && block.depth === 1 && words.length > 2;
  return isTitle ? '' : words.join(' ');
}

function hasOwnId(block: RootContent | undefined): boolean {
  return (block?.type === 'heading' || block?.type === 'paragraph') && startsWithId(textOf(block));
}

/** Listed criteria, else the paragraphs that say in prose what is wanted. */
function criteriaIn({ blocks }: Section): string[] {
  const criteria: string[][] = [];
  const prose: string[][] = [];
  // The depth of the heading or paragraph with an id, to which the blocks after it belong.
  let owner: number | undefined;
  for (const block of blocks) {
    const depth = depthOf(block);
    const entries = entriesOf(block);
    const inner = block.type === 'list' ? block.children.map((item) => item.children[0]) : [block];
    if (owner !== undefined && (depth === undefined || depth > owner) && !inner.some(hasOwnId)) {
      criteria.at(-1)?.push(linesOf(block).join('\n'));
      continue;
    }
    owner = hasOwnId(block) ? (depth ?? LABEL_DEPTH) : undefined;
    for (const entry of entries) criteria.push([entry]);
    if (entries.length === 0 && depth === undefined) prose.push(linesOf(block));
  }
  return (criteria.length > 0 ? criteria : prose).map((parts) => parts.filter(Boolean).join('\n')).filter(Boolean);
}

/** The criteria that a block lists: as items, as rows of a table, or as lines that each begin with a bullet or an id. */
function entriesOf(block: RootContent): string[] {
  if (block.type === 'list') return block.children.map((item) => itemLines(item).join('\n'));
  if (block.type !== 'paragraph' && block.type !== 'heading') return [];
  const lines = textOf(block).split('\n');
  if (TABLE_RULE.test(lines[1] ?? '')) return lines.slice(2).map(rowText);
  const entries: string[] = [];
  for (const line of lines) {
    if (startsWithId(line) || (block.type === 'paragraph' && BULLET.test(line))) entries.push(line.replace(BULLET, ''));
    else if (entries.length > 0) entries.push(`${entries.pop()} ${line}`);
  }
  return entries.map(unwrapped);
}

function rowText(row: string): string {
  const cells = row
    .split(/(?<!\\)\|/)
    .map(unwrapped)
    .filter(Boolean);
  return cells.filter((cell, column) => column > 0 || !/^(\d+\.?|\[.?\])$/.test(cell)).join(' – ');
}

function linesOf(block: RootContent): string[] {
  if (block.type === 'list') return listLines(block);
  if (block.type === 'blockquote') return block.children.flatMap(linesOf);
  return block.type === 'paragraph' || block.type === 'heading' ? [unwrapped(textOf(block))] : [];
}

function listLines(list: List): string[] {
  return list.children.flatMap((item) => itemLines(item).map((line, index) => `${index === 0 ? '-' : ' '} ${line}`));
}

function itemLines(item: ListItem): string[] {
  return item.children.flatMap(linesOf).map(withoutCheckbox);
}

function unwrapped(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
