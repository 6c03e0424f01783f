import { statedPriority } from '../model/build.ts';
import type { Criterion } from '../model/item.ts';
import { findCriteria } from './criteria.ts';
import { numberCriteria } from './criterion-ids.ts';
import { parseBlocks } from './markdown.ts';
import { type Line, type Part, section, unmarked } from './spec-outline.ts';

const FIELDS = {
  goal: 'goal',
  scope: 'features?|scope',
  criteria: '(?:acceptance )?criteria',
  outOfScope: 'out[ -]of[ -]scope',
  dependencies: 'dependencies|deps|depends on',
  notes: 'notes?',
};
type Field = keyof typeof FIELDS;

const LABELS = Object.entries(FIELDS).map(([field, names]) => ({
  field: field as Field,
  pattern: new RegExp(
    `^ {0,3}([-*+] +)?(?:#+ +)?[*_]*(?:${names})[*_]* ?(?:\\([^)]*\\))?[*_]* ?(?:[:：](?:\\*\\*|__)?(.*)|$)`,
    'i',
  ),
}));
const NUMBERED = /^(?:sprint +)?\[?([a-z]*-?\d[^\s:：\]]*?)\]?(?:\s*[:：–—]|\.? +-?|\.?$)\s*(.*)$/i;
const NAMED = /^(?:sprint +)?([^\s:：]+)\s*[:：]\s*(.*)$/i;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s/;
const CHECKBOX_ITEM = /^\s*(?:[-*+]|\d+[.)])\s+\[.?\]/;

/** A sprint as it is written, before anything is checked. Its id is empty when its heading has none. */
export interface WrittenSprint {
  id: string;
  title: string;
  line: number;
  goal: string;
  scope: string;
  criteria: Criterion[];
  outOfScope: string;
  dependencies?: Line;
}

export function writtenSprints(parts: Part[]): WrittenSprint[] {
  const found: { id: string; title: string; heading: Part; lines: Line[] }[] = [];
  let open: (typeof found)[number] | undefined;
  for (const part of planParts(parts)) {
    const name = nameOf(part);
    const standsAlone = name?.id && NUMBERED.test(unmarked(part.title)) && hasCriteria(part);
    if (open && part.depth > open.heading.depth && !standsAlone) {
      open.lines.push({ number: part.line, text: `#### ${part.title}` }, ...part.lines);
      continue;
    }
    open = name && { ...name, heading: part, lines: [...part.lines] };
    if (open) found.push(open);
  }
  return found.map(({ id, title, heading, lines }) => ({ id, title, line: heading.line, ...readFields(lines) }));
}

/** A sprint whose heading is a level too high has left the plan's section, and is a sprint all the same. */
function planParts(parts: Part[]): Part[] {
  const plan = new Set(section(parts, /^(?:\w+ )?(?:sprint plan|sprints\b)/i));
  const strays = new Set(section(parts, /^(?:sprint +[a-z]*-?|[BFS])\d/i, 2));
  return parts.filter((part) => plan.has(part) || strays.has(part));
}

/** `Sprint 2` and `2` are both S2. */
export function sprintId(word: string): string {
  const id = word.replace(/^sprint +/i, '');
  return /^\d/.test(id) ? `S${id}` : id;
}

/** Undefined for a heading that only groups sprints. */
function nameOf(part: Part): { id: string; title: string } | undefined {
  const words = unmarked(part.title);
  const [, id, title] = NUMBERED.exec(words) ?? ((hasCriteria(part) && NAMED.exec(words)) || []);
  if (id) return { id: sprintId(id), title: title || sprintId(id) };
  return hasCriteria(part) ? { id: '', title: words } : undefined;
}

function hasCriteria({ lines }: Part): boolean {
  return lines.some(({ text }) => labelOf(text)?.field === 'criteria');
}

function labelOf(text: string): { field: Field; listed: boolean; rest: string } | undefined {
  for (const { field, pattern } of LABELS) {
    const match = pattern.exec(text.trimEnd());
    if (match) return { field, listed: match[1] !== undefined, rest: match[2]?.trim() ?? '' };
  }
  return undefined;
}

function readFields(lines: Line[]): Omit<WrittenSprint, 'id' | 'title' | 'line'> {
  const fields = new Map<Field, Line[]>();
  let current: { field: Field; listed: boolean } = { field: 'notes', listed: true };
  for (const line of lines) {
    const label = labelOf(line.text);
    // In a list of criteria, "- Scope: …" is one of them.
    const isCriterion = current.field === 'criteria' && label?.listed && (!current.listed || /^\s/.test(line.text));
    const opens = label && !isCriterion;
    if (opens) current = label;
    const held = fields.get(current.field) ?? [];
    fields.set(current.field, held);
    if (!/^\s*---+\s*$/.test(line.text)) held.push(opens ? { ...line, text: label.rest } : line);
  }
  const linesOf = (field: Field): string[] => (fields.get(field) ?? []).map(({ text }) => text);
  const textOf = (field: Field): string => linesOf(field).join('\n').trim();
  const [listed] = fields.get('dependencies') ?? [];
  const criteria = fields.has('criteria')
    ? linesOf('criteria')
    : lines.map(({ text }) => text).filter((text) => CHECKBOX_ITEM.test(text));
  return {
    goal: textOf('goal'),
    scope: [textOf('scope'), textOf('notes')].filter(Boolean).join('\n\n'),
    criteria: numberCriteria(groupsOf(criteria).flatMap(criteriaOfGroup)),
    outOfScope: textOf('outOfScope'),
    dependencies: listed && { number: listed.number, text: textOf('dependencies') },
  };
}

interface Group {
  label: string;
  lines: string[];
}

/** Criteria are often grouped by feature, under a line such as `**Due dates (P1)**`. */
function groupsOf(lines: string[]): Group[] {
  const indentOf = (text: string): number => text.search(/\S/);
  const groups: Group[] = [{ label: '', lines: [] }];
  const written = lines.filter((text) => text.trim());
  for (const [index, text] of written.entries()) {
    const next = written[index + 1] ?? '';
    const heads = LIST_ITEM.test(text)
      ? !CHECKBOX_ITEM.test(text) && CHECKBOX_ITEM.test(next) && indentOf(next) > indentOf(text)
      : /^(?:[#*_]|\S.*(?::|\(P\d\))\s*$)/.test(text) && LIST_ITEM.test(next) && !/^\W*AC\b/.test(text);
    if (heads) groups.push({ label: unmarked(text.replace(LIST_ITEM, '').replace(/^#+/, '')), lines: [] });
    else groups.at(-1)?.lines.push(text);
  }
  return groups;
}

function criteriaOfGroup({ label, lines }: Group): string[] {
  const margin = new RegExp(`^\\s{0,${Math.max(lines[0]?.search(/\S/) ?? 0, 0)}}`);
  const texts = findCriteria(
    parseBlocks(['## Acceptance Criteria', ...lines.map((text) => text.replace(margin, ''))].join('\n')),
  );
  const priority = /\bP[12]\b/.exec(label)?.[0];
  if (!priority || /\bP0\b/.test(label)) return texts;
  return texts.map((text) => (statedPriority(text) === undefined ? text.replace(/$/m, ` (${priority})`) : text));
}
