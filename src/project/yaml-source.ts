import {
  type Alias,
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseDocument,
  visit,
  type YAMLMap,
} from 'yaml';
import type * as z from 'zod';
import { Fault, messageOf } from '../model/fault.ts';

type KeyPath = readonly PropertyKey[];

/** Parsed YAML that can still say where each value stands. */
export interface YamlSource {
  document: Document;
  /** Numbers are left as written, so that the id `007` or the model `5.10` survives. An empty value is undefined. */
  data: unknown;
  /** `path:line` of a value, or of the nearest thing around it. */
  where(keys: KeyPath): string;
}

const HINTS: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: 'Put quotes around a value that holds ": ", and check the indentation.',
  BAD_SCALAR_START: 'Put quotes around the value.',
  TAB_AS_INDENT: 'Indent with spaces.',
  MULTIPLE_DOCS: 'Remove the "---" line.',
};

export function parseYaml(text: string, path: string, { firstLine = 1, uniqueKeys = false } = {}): YamlSource {
  const lineCounter = new LineCounter();
  // Text copied from a web page has no-break spaces.
  const document = parseDocument(text.replaceAll('\u00a0', ' '), {
    schema: 'failsafe',
    customTags: ['null', 'bool'],
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
    lineCounter,
    uniqueKeys,
  });
  const at = (offset: number): string => `${path}:${Math.max(lineCounter.linePos(offset).line, 1) + firstLine - 1}`;
  const [error] = document.errors;
  if (error && text.startsWith('```'))
    throw new Fault('invalid', `${at(0)}: invalid YAML: remove the \`\`\` lines around it.`);
  if (error) {
    const cause = `${error.message.replace(/; please use .*/, '')}. ${HINTS[error.code] ?? ''}`;
    throw new Fault('invalid', `${at(Math.min(error.pos[0], text.trimEnd().length))}: invalid YAML: ${cause}`.trim());
  }
  return { document, data: dataOf(document, at), where: (keys) => at(offsetOf(document, keys)) };
}

/** The data, or one Fault with a line for each problem. */
export function validated<Schema extends z.ZodType>(source: YamlSource, schema: Schema): z.output<Schema> {
  const result = schema.safeParse(source.data ?? {}, { error: describeWrongType });
  if (result.success) return result.data;
  throw new Fault('invalid', result.error.issues.flatMap((issue) => describeIssue(source, issue)).join('\n'));
}

/** Finds a top-level word without parsing, which over many files is slow, and hides one that has a mistake in it. */
export function keyLine(key: string): RegExp {
  return new RegExp(`^["']?${key}["']?[ \\t]*:[ \\t]*["']?([^\\s"'#]+)`, 'm');
}

/** When a key is repeated, the last one counts. */
export function pairOf(map: YAMLMap, key: PropertyKey): Pair | undefined {
  return map.items.findLast((pair) => isScalar(pair.key) && pair.key.value === key);
}

function dataOf(document: Document, at: (offset: number) => string): unknown {
  try {
    return withoutNulls(document.toJS());
  } catch (error) {
    const aliases: Alias[] = [];
    visit(document, { Alias: (_, alias) => void aliases.push(alias) });
    const culprit = aliases.find((alias) => !alias.resolve(document)) ?? aliases[0];
    const cause = `${messageOf(error)}. Put quotes around a value that starts with *.`;
    throw new Fault('invalid', `${at(culprit?.range?.[0] ?? 0)}: invalid YAML: ${cause}`);
  }
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((entry) => entry !== null).map(withoutNulls);
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, withoutNulls(entry)]));
}

function offsetOf(document: Document, keys: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of keys) {
    const pair = isMap(node) ? pairOf(node, key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

function describeWrongType(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is missing';
  if (issue.code !== 'invalid_type') return undefined;
  const names: Record<string, string> = { object: '"key: value" lines', array: 'a list', string: 'text' };
  return `must be ${names[issue.expected] ?? issue.expected}`;
}

function describeIssue(source: YamlSource, issue: z.core.$ZodIssue): string[] {
  // The message about unknown keys has a line for each.
  const paths = issue.code === 'unrecognized_keys' ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
  const messages = issue.message.split('\n');
  return paths.map((keys, index) => `${source.where(keys)}: ${keys.join('.') || 'the file'} ${messages[index]}`);
}
