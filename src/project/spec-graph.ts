import { type Line, type Part, section, unmarked } from './spec-outline.ts';
import { sprintId, type WrittenSprint } from './spec-sprints.ts';

const ENTRY =
  /^(?:[-+]\s+|\d+\.\s+)?((?:sprint +)?\w[^\s:：(]*)(?: ?\([^)]*\))?\s*[:：]?\s*(?:(?:deps|dependencies|depends on)\b\s*[:=]?|(?=\[))\s*(.*)$/i;
const NOTHING = /^(?:none|nothing|n\/a|[-–—]+)$/i;

export interface Edges {
  id: string;
  dependencies: string[];
  line: number;
}

/** The lines of the dependency graph, such as `- B2: deps [B1]`. */
export function writtenGraph(parts: Part[]): Edges[] {
  return section(parts, /^(?:sprint )?dependency (?:graph|dag)|^sprint dependencies/i)
    .flatMap(({ lines }) => lines)
    .flatMap(({ number, text }) => {
      const [, id, rest] = ENTRY.exec(unmarked(text)) ?? [];
      return id && !/^team-eligible$/i.test(id)
        ? { id: sprintId(id), dependencies: listed(rest ?? ''), line: number }
        : [];
    });
}

/** What a sprint's own section says, or else the sprint before it: a spec that is silent is built in order. */
export function impliedEdges(sprints: WrittenSprint[], index: number): Edges {
  const { id, line, dependencies } = sprints[index] as WrittenSprint;
  const named = dependencies && namedIn(dependencies, sprints);
  const before = sprints[index - 1];
  return { id, line: dependencies?.number ?? line, dependencies: named ?? (before ? [before.id] : []) };
}

function listed(text: string): string[] {
  const list = /^\[([^\]]*)/.exec(text)?.[1] ?? text.replace(/\s[(–—#].*$/, '');
  return list
    .replace(/sprint +/gi, '')
    .split(/[\s,;，、"']+/)
    .map((word) => word.replace(/\.$/, ''))
    .filter((word) => word && word !== 'and' && !NOTHING.test(word))
    .map(sprintId);
}

/** The field may be prose. Undefined when it neither names a sprint nor says that there is none. */
function namedIn({ text }: Line, sprints: WrittenSprint[]): string[] | undefined {
  const words = listed(unmarked(text));
  const ids = words.filter((word) => /^[BFS]\d/.test(word) || sprints.some(({ id }) => id === word));
  return ids.length > 0 || words.length === 0 ? ids : undefined;
}
