import { isCollection, isNode, isPair, stringify, type YAMLMap } from 'yaml';
import { pairOf } from './yaml-source.ts';

/** Printing a parsed document again would reflow it, so a change is a splice into the text that the person wrote. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** The splice that gives one key of a mapping a value. `map` was parsed from `source`. */
export function setKey(source: string, map: YAMLMap, key: string, value: unknown): Splice {
  const newline = /\r\n?|\n/.exec(source)?.[0] ?? '\n';
  const indent = ' '.repeat(columnOf(source, startOf(map.items[0]?.key)));
  const block = stringify({ [key]: value }, withPlainLineBreaks, {
    lineWidth: 0,
    version: '1.1',
    blockQuote: false,
    doubleQuotedAsJSON: true,
    aliasDuplicateObjects: false,
  });
  const entry = map.flow
    ? `"${key}": ${JSON.stringify(value, withPlainLineBreaks)}`
    : block.slice(0, -1).replaceAll('\n', newline + indent);

  const pair = pairOf(map, key);
  if (pair) {
    const start = startOf(pair.key);
    const end = start + source.slice(start, endOf(pair)).trimEnd().length;
    // An anchor stays, or whatever refers to it would break.
    const anchor = isNode(pair.value) && pair.value.anchor ? `: &${pair.value.anchor}` : ':';
    return { start, end, text: entry.replace(':', () => anchor) };
  }
  const last = map.items.at(-1);
  if (map.flow) return insertion(last ? endOf(last) : startOf(map) + 1, last ? `, ${entry}` : entry);
  return insertion(endOfLine(source, endOf(last) - 1), newline + indent + entry);
}

export function spliced(source: string, splices: Iterable<Splice>): string {
  let result = '';
  let position = 0;
  // Of two insertions at one place, the more indented belongs to the inner mapping and goes first.
  const ordered = [...splices].sort((a, b) => a.start - b.start || b.text.search(/\S/) - a.text.search(/\S/));
  for (const { start, end, text } of ordered) {
    result += source.slice(position, start) + text;
    position = end;
  }
  return result + source.slice(position);
}

/** Some readers end a line at these characters and others do not, so they must not reach the file bare. */
function withPlainLineBreaks(_key: unknown, value: unknown): unknown {
  return typeof value === 'string' ? value.replace(/[\u2028\u2029]/g, '\n') : value;
}

function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

function startOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

/** Where a value's own text ends. A block's range would take in the comments after it. */
function endOf(node: unknown): number {
  if (isPair(node)) return endOf(node.value ?? node.key);
  if (isCollection(node) && !node.flow) return endOf(node.items.at(-1));
  return (isNode(node) && node.range?.[1]) || 0;
}

function columnOf(source: string, offset: number): number {
  return source.slice(source.lastIndexOf('\n', offset) + 1, offset).replace('\uFEFF', '').length;
}

function endOfLine(source: string, offset: number): number {
  const feed = source.indexOf('\n', offset);
  if (feed < 0) return source.length;
  return source[feed - 1] === '\r' ? feed - 1 : feed;
}
