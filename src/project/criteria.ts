import type { List, ListItem, RootContent } from 'mdast';
import type { Criterion } from '../model/item.ts';
import { textOf } from './markdown.ts';

const SECTION_NAMES = [/acceptance[\s_-]+criteri/i, /success criteria|definition of done/i];
const CHECKBOX = /^\[[ xX~✓✔-]?\](?!\()\s*/;
const OWN_ID =
  /^[^\p{L}\p{N}]{0,8}?([*_`[(]*)(AC(?:(?:-[A-Z][A-Z\d]*)*[-_ ]?\d+[A-Za-z]?|-[A-Z]+\d+[a-z]?)(?:[.-]\d+[a-z]?)*)(?![\p{L}\p{N}])(.*)$/su;
/** Deeper than any heading: a line in bold that stands for one. */
const LABEL_DEPTH = 7;

/** The text of each criterion in a task's body. */
export function findCriteria(blocks: RootContent[]): string[] {
  for (const name of SECTION_NAMES) {
    const found = sectionsNamed(name, blocks).flatMap(criteriaIn);
    if (found.length > 0) return found;
  }
  return [];
}

/** A criterion keeps its own id, or is `AC-<position>`. No two share one. */
export function numberCriteria(texts: string[]): Criterion[] {
  const drafts = texts.map(splitOwnId).filter(({ text }) => text);
  const reserved = new Set(drafts.map(({ id }) => id));
  const uses = new Map<string, number>();
  return drafts.map(({ id: own, text }, index) => {
    const wanted = own ?? `AC-${index + 1}`;
    let use = uses.get(wanted) ?? (own || !reserved.has(wanted) ? 0 : 1);
    let id: string;
    do id = ++use === 1 ? wanted : `${wanted}-${use}`;
    while (use > 1 && reserved.has(id));
    if (own) uses.set(wanted, use);
    reserved.add(id);
    return { id, text };
  });
}

function splitOwnId(source: string): { id?: string; text: string } {
  const text = source.trim().replace(CHECKBOX, '');
  const [, opening = '', id, after = ''] = OWN_ID.exec(text) ?? [];
  if (!id) return { text };
  const closed = /^[:.]?[*_`\])]/.test(after);
  const rest = after.replace(closed ? /^[:.]?[*_`\])]+/ : /^/, '').replace(/^\s*(?:[:.)–—]|-(?=\s))?\s*/, '');
  // In `**AC-1: Rounds up**` the emphasis goes on past the id.
  const words = closed || !opening ? rest : rest.replace(opening, '');
  return { id: id.replace(' ', '-'), text: words.trim() || id };
}

function sectionsNamed(name: RegExp, blocks: RootContent[]): RootContent[][] {
  const sections: RootContent[][] = [];
  let open: { depth: number; blocks: RootContent[] } | undefined;
  for (const [index, block] of blocks.entries()) {
    const depth = depthOf(block);
    if (open && depth !== undefined && depth <= open.depth && !hasOwnId(block)) open = undefined;
    if (open) open.blocks.push(block);
    else if (depth !== undefined && opensSection(name, block, index)) {
      open = { depth, blocks: [] };
      sections.push(open.blocks);
    }
  }
  return sections;
}

function depthOf(block: RootContent): number | undefined {
  if (block.type === 'heading') return block.depth;
  const isLabel = block.type === 'paragraph' && /^(\*\*[^\n*]{1,60}\*\*:?|[\w ]{1,30}:)$/.test(textOf(block));
  return isLabel ? LABEL_DEPTH : undefined;
}

/** A title such as "Fix the acceptance criteria parser" opens no section. */
function opensSection(name: RegExp, block: RootContent, index: number): boolean {
  const at = textOf(block)
    .replace(/^\P{L}+/u, '')
    .search(name);
  const isTitle = block.type === 'heading' && block.depth === 1 && index === 0;
  return isTitle ? at === 0 && textOf(block).length < 25 : at >= 0;
}

function hasOwnId(block: RootContent): boolean {
  return (block.type === 'heading' || block.type === 'paragraph') && OWN_ID.test(textOf(block).replace(CHECKBOX, ''));
}

function criteriaIn(section: RootContent[]): string[] {
  const criteria: string[] = [];
  const prose: string[] = [];
  // The heading or paragraph with an id, to which the blocks after it belong.
  let owner: number | undefined;
  for (const block of section) {
    const depth = depthOf(block);
    if (hasOwnId(block)) {
      criteria.push(
        ...textOf(block)
          .split(/\n(?=\W{0,6}AC-?\w*\d)/)
          .map(unwrapped),
      );
      owner = block.type === 'heading' ? block.depth : LABEL_DEPTH + 1;
    } else if (owner !== undefined && (depth === undefined || depth > owner) && !listsOwnIds(block)) {
      criteria.push([criteria.pop(), ...linesOf(block)].join('\n'));
    } else {
      owner = undefined;
      if (block.type === 'list') criteria.push(...block.children.map((item) => itemLines(item).join('\n')));
      else if (depth === undefined) prose.push(...linesOf(block));
    }
  }
  return criteria.length > 0 ? criteria : prose;
}

function listsOwnIds(block: RootContent): boolean {
  return block.type === 'list' && block.children.some(({ children: [first] }) => first && hasOwnId(first));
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
  return item.children.flatMap(linesOf).map((line) => line.replace(CHECKBOX, ''));
}

function unwrapped(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
