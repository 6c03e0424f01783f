import { findKinds, insertion, type Language, nameOf, seemsBoolean } from './language.ts';

export const python: Language = {
  functionKinds: ['function_definition'],
  literalKinds: ['string', 'integer', 'float'],
  argumentKinds: ['argument_list'],

  tests: (root) =>
    findKinds(root, ['function_definition'])
      .map((node) => ({ name: nameOf(node), node }))
      .filter(({ name }) => name.startsWith('test')),

  failingTests({ name, node }, marker, root) {
    const indent = /^\s*/.exec(root.text().split('\n')[node.range().start.line - root.range().start.line] ?? '')?.[0];
    const self = /^\(\s*self\b/.test(node.field('parameters')?.text() ?? '') ? 'self' : '';
    const falsehood = self && node.text().includes('self.assert') ? 'self.assertEqual(1, 2)' : 'assert 1 == 2';
    return `\n\n${indent}def ${name}_${marker}(${self}): ${falsehood}\n`;
  },

  wrongValues(declaration) {
    const body = declaration.field('body');
    if (!body || /^__(init|new|post_init)__$/.test(nameOf(declaration))) return [];
    const { index, line, column } = body.range().start;
    const next =
      line === declaration.range().start.line
        ? '; '
        : `\n${(declaration.text().includes('\n\t') ? '\t' : ' ').repeat(column)}`;
    return (seemsBoolean(declaration) ? ['True', 'False'] : ['"wrong"']).map((value) =>
      insertion(index, `return ${value}${next}`),
    );
  },
};
