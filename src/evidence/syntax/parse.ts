import type { Edit, SgNode } from '@ast-grep/napi';
import { go } from './go.ts';
import { javascript } from './javascript.ts';
import type { Language } from './language.ts';
import { python } from './python.ts';
import { rust } from './rust.ts';

/** A longer file is generated or bundled. */
const LONGEST_TEXT = 1_000_000;

const GRAMMARS: [RegExp, string, Language][] = [
  [/\.[cm]?ts$/, 'TypeScript', javascript],
  [/\.([cm]?js|[jt]sx)$/, 'Tsx', javascript],
  [/\.py$/, 'python', python],
  [/\.go$/, 'go', go],
  [/\.rs$/, 'rust', rust],
];

export interface Parsed {
  language: Language;
  root: SgNode;
  text: string;
}

type Parser = typeof import('@ast-grep/napi');
let parser: Promise<Parser> | undefined;

export function loadParser(): Promise<Parser> {
  parser ??= Promise.all([
    import('@ast-grep/napi'),
    import('@ast-grep/lang-python'),
    import('@ast-grep/lang-go'),
    import('@ast-grep/lang-rust'),
  ]).then(([library, python, go, rust]) => {
    library.registerDynamicLanguage({ python: python.default, go: go.default, rust: rust.default });
    return library;
  });
  return parser;
}

/** Undefined for a file that is absent, huge, or in a language that we cannot read. */
export async function parse(path: string, text: string | undefined): Promise<Parsed | undefined> {
  const [, grammar, language] = GRAMMARS.find(([ending]) => ending.test(path)) ?? [];
  if (!grammar || !language || text === undefined || text.length > LONGEST_TEXT) return undefined;
  return { language, text, root: (await loadParser()).parse(grammar, text).root() };
}

/** The edits must not overlap. */
export function applyEdits(text: string, edits: Edit[]): string {
  let position = 0;
  const pieces = edits
    .toSorted((a, b) => a.startPos - b.startPos)
    .map(({ startPos, endPos, insertedText }) => {
      const kept = text.slice(position, startPos);
      position = endPos;
      return kept + insertedText;
    });
  return pieces.join('') + text.slice(position);
}

/** Counted from 1, as in a diff. */
export function linesOf(node: SgNode): { first: number; last: number } {
  const { start, end } = node.range();
  return { first: start.line + 1, last: end.line + 1 };
}

export function spansAny(node: SgNode, lines: Set<number>): boolean {
  const { first, last } = linesOf(node);
  for (let line = first; line <= last; line++) if (lines.has(line)) return true;
  return false;
}
