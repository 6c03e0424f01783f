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
    const parameters = node.field('parameters')?.text() ?? '()';
    const falsehood = node.text().includes('self.assert') ? 'self.assertEqual(1, 2)' : 'assert 1 == 2';
    // A mark may be what selects a test.
    const marks = (node.parent()?.children() ?? []).filter(
      (part) => part.is('decorator') && !/xfail|expectedFailure/.test(part.text()),
    );
    const lines = [
      ...marks.map((mark) => mark.text()),
      `${node.text().startsWith('async') ? 'async ' : ''}def ${name}_${marker}${parameters}: ${falsehood}`,
    ];
    return `\n\n${lines.map((line) => `${indent}${line}\n`).join('')}`;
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
