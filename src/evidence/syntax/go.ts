import type { SgNode } from '@ast-grep/napi';
import { atStartOf, findKinds, type Language, nameOf } from './language.ts';

export const go: Language = {
  functionKinds: ['function_declaration', 'method_declaration'],
  literalKinds: ['interpreted_string_literal', 'raw_string_literal', 'int_literal', 'float_literal'],
  argumentKinds: ['argument_list', 'literal_value'],

  tests: (root) =>
    findKinds(root, ['function_declaration'])
      .map((node) => ({ name: nameOf(node), node }))
      .filter(({ name }) => /^Test(?!Main$)/.test(name)),

  failingTests({ name, node }, marker) {
    const type = resultsOrParameters(node.field('parameters'))[0];
    return `\n\nfunc ${name}_${marker}(t ${type}) { t.Errorf("planted") }\n`;
  },

  wrongValues(declaration) {
    const body = declaration.field('body');
    if (!body || nameOf(declaration) === 'init') return [];
    const types = resultsOrParameters(declaration.field('result'));
    return (types.includes('bool') ? ['true', 'false'] : ['']).map((truth) =>
      atStartOf(body, `if true { return ${types.map((type) => wrongValue(type, truth)).join(', ')} };`),
    );
  },
};

/** The type of each, where one declaration may name several. */
function resultsOrParameters(list: SgNode | null): string[] {
  if (!list?.is('parameter_list')) return list ? [list.text()] : [];
  return list
    .namedChildren()
    .flatMap((entry) => Array(entry.fieldChildren('name').length || 1).fill(entry.field('type')?.text()));
}

function wrongValue(type: string, truth: string): string {
  if (type === 'bool') return truth;
  if (type === 'string') return '"wrong"';
  if (/^(u?int\d*|float\d+|byte|rune)$/.test(type)) return '97';
  return type.startsWith('*') ? `new(${type.slice(1)})` : `*new(${type})`;
}
