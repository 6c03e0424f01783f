import type { SgNode } from '@ast-grep/napi';
import { atStartOf, findKinds, type Language, nameOf, seemsBoolean } from './language.ts';

const DECLARES_TEST = /^(test\.)?(test|it|specify)(\.(only|serial|concurrent))?$/;
const MOST_ASSERTIONS = 8;

const MATCHER = /^expect\(.*\)\.(toBe|toEqual|toStrictEqual|toBeCloseTo|to\.(?:deep\.)?(?:equal|eql))$/s;

/** An assertion, and arguments for which it cannot hold. */
const FALSEHOODS: [RegExp, string][] = [
  [/^((t\.)?(assert\.)?(equal|strictEqual|deepEqual|deepStrictEqual)|t\.(is|same))$/, '1, 2'],
  [/^((t\.)?assert(\.ok)?|t\.(ok|true))$/, "false, 'planted'"],
  [/^(t\.)?assert\.not(Deep)?(Strict)?Equal$/, '1, 1'],
  [/^(t\.)?assert\.match$/, "'a', /b/"],
  [/^(t\.)?assert\.doesNotMatch$/, "'a', /a/"],
  [/^(t\.)?assert\.throws$/, '() => {}'],
];

export const javascript: Language = {
  functionKinds: [
    'function_declaration',
    'function_expression',
    'arrow_function',
    'method_definition',
    'generator_function_declaration',
  ],
  literalKinds: ['string', 'template_string', 'number'],
  argumentKinds: ['arguments'],

  tests(root) {
    const usual = usualName(root, 'test');
    return findKinds(root, ['call_expression']).flatMap((node) => {
      if (!DECLARES_TEST.test(usual(calleeOf(node)))) return [];
      const [title, ...rest] = argumentsOf(node);
      return title && rest.length > 0
        ? {
            name: title
              .text()
              .slice(1, -1)
              .replace(/\\(['"`\\])/g, '$1'),
            node,
          }
        : [];
    });
  },

  failingTests({ name, node }, marker, root) {
    const callback = argumentsOf(node).findLast((argument) => argument.field('body'));
    const declared = (callback?.field('parameters') ?? callback?.field('parameter'))?.text() ?? '';
    // A runner would wait for a `done` that is never called.
    const parameters = /^\(?\s*(t\b|\{)/.test(declared) ? declared : '()';
    const falsehoods = falsehoodsIn(root);
    return (falsehoods.length > 0 ? falsehoods : ["throw new Error('planted')"])
      .map(
        (body, index) =>
          `;${calleeOf(node)}(${JSON.stringify(`${name} ${marker}${index}`)}, async ${parameters} => { ${body}; })`,
      )
      .join('');
  },

  wrongValues(declaration) {
    const body = declaration.field('body');
    if (!body || nameOf(declaration) === 'constructor') return [];
    // JSON.parse gives a value that suits any declared type.
    const values = (seemsBoolean(declaration) ? ['true', 'false'] : ['"wrong"']).map((json) => `JSON.parse('${json}')`);
    return values.map((value) =>
      body.is('statement_block')
        ? atStartOf(body, `if (Date.now()) return ${value};`)
        : body.replace(`Date.now() ? ${value} : (${body.text()})`),
    );
  },
};

/** One for each kind of assertion that the file makes, the latest first. */
export function falsehoodsIn(root: SgNode): string[] {
  const usual = usualName(root, 'assert');
  const callees = findKinds(root, ['call_expression'])
    .filter(
      (call) =>
        call.parent()?.is('expression_statement') ||
        (call.parent()?.is('arrow_function') && /\.|^assert$/.test(usual(calleeOf(call)))),
    )
    .map(calleeOf);
  const calls = callees.flatMap((callee) => {
    if (MATCHER.test(callee)) return callee.replace(MATCHER, 'expect(1).$1(2)');
    const known = usual(callee).replace(/\.strict\b/, '');
    const values = FALSEHOODS.find(([shape]) => shape.test(known))?.[1];
    return values ? `${callee}(${values})` : [];
  });
  return [...new Set(calls.reverse())].slice(0, MOST_ASSERTIONS);
}

/** Spells a callee as if the file had imported this module of Node's whole, and under its own name. */
function usualName(root: SgNode, module: 'test' | 'assert'): (callee: string) => string {
  const imports = new RegExp(
    String.raw`\b(?:import|const|let|var)\s*(?:\*\s*as\s+)?([\w$]+)?[\s,]*(?:\{([^{}]*)\}\s*)?(?:from\s*|=\s*require\()['"](?:node:)?${module}(?:/strict)?['"](?:\)((?:\.\w+)+))?`,
    'g',
  );
  const names = new Map<string, string>();
  for (const [, whole, members = '', path = ''] of root.text().matchAll(imports)) {
    if (whole) names.set(whole, module + path);
    for (const member of members.split(',')) {
      const [name, local = name] = member.trim().split(/\s+as\s+|\s*:\s*/);
      if (local) names.set(local, name === 'default' ? module : `${module}.${name}`);
    }
  }
  return (callee) => callee.replace(/^[\w$]+/, (name) => names.get(name) ?? name);
}

function calleeOf(call: SgNode): string {
  return call.field('function')?.text() ?? '';
}

function argumentsOf(call: SgNode): SgNode[] {
  return call.field('arguments')?.namedChildren() ?? [];
}
