import type { SgNode } from '@ast-grep/napi';
import { atStartOf, findKinds, type Language, nameOf } from './language.ts';

export const rust: Language = {
  functionKinds: ['function_item'],
  literalKinds: ['string_literal', 'raw_string_literal', 'integer_literal', 'float_literal'],
  argumentKinds: ['arguments', 'token_tree'],

  tests: (root) =>
    findKinds(root, ['function_item'])
      .filter((node) => attributesOf(node).some((attribute) => /\btest\b/.test(attribute.text())))
      .map((node) => ({ name: nameOf(node), node })),

  failingTests: ({ name }, marker) =>
    `\n#[test] fn ${name}_${marker}0() { assert_eq!(1, 2); }\n#[test] fn ${name}_${marker}1() { assert!(1 == 2); }\n`,

  wrongValues(declaration) {
    const body = declaration.field('body');
    const values = wrongValues(declaration.field('return_type')?.text() ?? '()');
    return body ? values.map((value) => atStartOf(body, `if true { return ${value}; }`)) : [];
  },
};

/** Rust keeps unit tests in the file that they test. This is the span of each such module, with its attributes. */
export function testModules(root: SgNode): { start: number; end: number }[] {
  return root.children().flatMap((node) => {
    const attributes = node.is('mod_item') && node.field('body') ? attributesOf(node) : [];
    if (!attributes.some((attribute) => /cfg\((all\()?test\b/.test(attribute.text()))) return [];
    return { start: (attributes.at(-1) ?? node).range().start.index, end: node.range().end.index };
  });
}

/** The nearest first. */
function attributesOf(item: SgNode): SgNode[] {
  const before = item.prev();
  return before?.is('attribute_item') ? [before, ...attributesOf(before)] : [];
}

/** None for a type that may have no value which is known to compile. */
function wrongValues(type: string): string[] {
  if (type === 'bool') return ['true', 'false'];
  if (/^([iu](\d+|size)|f\d+)$/.test(type)) return [`97 as ${type}`];
  if (/^(String|&('\w+ )?str)$/.test(type)) return ['"wrong".into()'];
  if (/^(\(\)$|Vec<|Hash(Map|Set)<|BTree(Map|Set)<)/.test(type)) return ['Default::default()'];
  const [, wrapper, inner = ''] = /^(?:\w+::)*(Option|Result)<([^,]*?)(?:,.*)?>$/s.exec(type) ?? [];
  if (!wrapper) return [];
  const wrapped = wrongValues(inner).map((value) => `${wrapper === 'Option' ? 'Some' : 'Ok'}(${value})`);
  return wrapped.length === 0 && wrapper === 'Option' ? ['None'] : wrapped;
}
