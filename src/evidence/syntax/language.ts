import type { Edit, SgNode } from '@ast-grep/napi';

export interface DeclaredTest {
  name: string;
  /** The whole declaration. */
  node: SgNode;
}

/** What the gates need to know about one programming language. */
export interface Language {
  functionKinds: string[];
  literalKinds: string[];
  /** What holds the arguments of a call. */
  argumentKinds: string[];
  tests(root: SgNode): DeclaredTest[];
  /** Source for tests that must fail, to go right after `sibling`. They use the file's own assertions. */
  failingTests(sibling: DeclaredTest, marker: string, root: SgNode): string;
  /** Ways to make a function return a wrong value without throwing. A boolean has two. */
  wrongValues(declaration: SgNode): Edit[];
}

export function findKinds(node: SgNode, kinds: string[]): SgNode[] {
  return node.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });
}

export function insertion(position: number, insertedText: string): Edit {
  return { startPos: position, endPos: position, insertedText };
}

/** Puts a statement first in a block with braces. The rest stays, so that no import becomes unused. */
export function atStartOf(block: SgNode, statement: string): Edit {
  return insertion(block.range().start.index + 1, ` ${statement} `);
}

/** The name that a function has, or is given. */
export function nameOf(declaration: SgNode): string {
  const parent = declaration.parent();
  return (
    (declaration.field('name') ?? parent?.field('name') ?? parent?.field('key') ?? parent?.field('left'))?.text() ?? ''
  );
}

/** Without types, only a function's name and what it returns can tell. */
export function seemsBoolean(declaration: SgNode): boolean {
  const returned =
    /(\breturn\b|=>)(?!\s*\{).*(\b(true|false|not|in|isinstance)\b|[=!]==?| [<>]=? |\.(test|includes|some|every|has|startsWith|endsWith)\()/i;
  return /^_?(is|has|can|should)([A-Z_]|$)/.test(nameOf(declaration)) || returned.test(declaration.text());
}
