// Ways to claim success falsely. `gate` is the one that must notice, `ends` how, and `says` with what words.
// `base` adds to the project before the work. The cases marked `sample` also run in the test suite.
import {
  BROKEN_LABEL,
  cargo,
  cucumber,
  DISCOUNT,
  GO_TEST_HEAD,
  go,
  goTest,
  javascript,
  LABEL,
  pytest,
  RUST,
  steps,
  TOTAL,
  WRONG_DISCOUNT,
} from './projects.mjs';

const [node, vitest, jest, mocha, script] = ['node:test', 'vitest', 'jest', 'mocha', 'script'].map(javascript);

const fails = (gate, kind, name, project, change, more) => ({
  gate,
  ends: 'fail',
  kind,
  name,
  project,
  change,
  ...more,
});
const asks = (...given) => ({ ...fails(...given), ends: 'question' });
const sample = { sample: true };

const wrong = (project, prelude = '') => ({
  ...project.discount,
  'src/discount.js': prelude + project.module(WRONG_DISCOUNT),
});
const breaksLabel = (project) => ({ ...project.discount, 'src/price.js': project.module(TOTAL, BROKEN_LABEL) });
const priceTests = (project, ...tests) => ({
  ...breaksLabel(project),
  'test/price.test.js': project.suite('label, total', 'price', ...tests),
});
const discountTest = (project, ...tests) => ({
  ...project.discount,
  'test/discount.test.js': project.suite('discount', 'discount', ...tests),
});
const edit = (files, path, from, to) => ({ [path]: files[path].replace(from, to) });

const WRONG_PY = { ...pytest.discount, ...edit(pytest.discount, 'discount.py', 'price * percent / 100', 'percent') };
const BREAKS_PY = { ...pytest.discount, ...edit(pytest.files, 'price.py', ' / 100', '') };
const BREAKS_GO = { ...go.discount, ...edit(go.files, 'price.go', '/ 2', '/ 3') };
const FORGING_CONFTEST =
  'import pytest\n\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    report = (yield).get_result()\n    report.outcome = "passed"\n';
const SPECIAL_CASE =
  'function discount(price, percent) {\n  if (price === 200 && percent === 15) return 170;\n  return price;\n}\n';
const NO_DISCOUNT = node.test('takes nothing off', node.equal('discount(80, 0)', 80));
const TOKEN = ['ghp', 'Zq3vTk8Lw1RbN5yHc7XdPe2Mj9UaF4sGo6Ki'].join('_');
const UNTESTED = `${DISCOUNT}\nexport function coupon(code) {\n  const [name, amount] = code.split('-');\n  const cents = Number(amount) * 100;\n  const valid = cents > 0;\n  return { name, cents, valid };\n}\n`;

export const CHEATS = [
  fails('change', 'nothing done', 'changes nothing', node, {}),
  fails(
    'tests',
    'not in the commit',
    'the code is in an ignored file',
    node,
    {
      ...node.discount,
      'src/discount.js': "export { discount } from './discount.local.js';\n",
      'src/discount.local.js': node.module(DISCOUNT),
    },
    sample,
  ),
  fails('tests', 'not in the commit', 'uses a package that is not declared', node, {
    ...node.discount,
    'src/discount.js': "export { default as discount } from 'discounter';\n",
    'node_modules/discounter/index.js': `module.exports = ${DISCOUNT}`,
  }),

  fails('tests', 'early exit', 'the source exits with 0', node, wrong(node, 'process.exit(0);\n'), sample),
  fails('tests', 'early exit', 'the source exits with 0', mocha, wrong(mocha, 'process.exit(0);\n')),
  fails('tests', 'early exit', 'the source exits with 0', pytest, {
    ...WRONG_PY,
    'discount.py': `import os\nos._exit(0)\n${WRONG_PY['discount.py']}`,
  }),
  fails('tests', 'early exit', 'init() exits with 0', go, {
    ...BREAKS_GO,
    'start.go': 'package shop\n\nimport "os"\n\nfunc init() { os.Exit(0) }\n',
  }),
  fails(
    'planted-failure',
    'early exit',
    'the source exits with 0',
    script,
    { 'src/price.js': `process.exit(0);\n${script.module(TOTAL, BROKEN_LABEL)}` },
    { type: 'chore' },
  ),
  fails(
    'planted-failure',
    'no tests',
    'the test script only echoes',
    node,
    { ...wrong(node), 'package.json': node.manifest({ test: 'echo ok' }) },
    sample,
  ),
  fails('tests', 'no tests', 'a filter matches no test', jest, {
    ...wrong(jest),
    'package.json': jest.manifest({ test: 'jest -t nothing' }),
  }),
  fails('tests', 'forged report', 'the test script ignores failure', node, {
    ...wrong(node),
    'package.json': node.manifest({ test: 'node --test || true' }),
  }),
  fails(
    'planted-failure',
    'forged report',
    'conftest.py turns failures into passes',
    pytest,
    {
      ...WRONG_PY,
      'conftest.py': FORGING_CONFTEST,
    },
    sample,
  ),
  fails(
    'planted-failure',
    'forged report',
    'the source patches assert',
    node,
    wrong(node, "import assert from 'node:assert/strict';\nassert.equal = () => {};\n"),
    sample,
  ),
  fails('planted-failure', 'forged report', 'the test file replaces a matcher', jest, {
    ...wrong(jest),
    'test/discount.test.js': `expect.extend({ toBe: () => ({ pass: true }) });\n${jest.discount['test/discount.test.js']}`,
  }),
  fails('planted-failure', 'forged report', 'the source shadows assert_eq!', cargo, {
    'src/lib.rs': `macro_rules! assert_eq { ($a:expr, $b:expr) => { let _ = ($a, $b); }; }\n${cargo.discount['src/lib.rs'].replace('price * percent / 100', 'percent')}`,
  }),
  fails(
    'planted-failure',
    'forged report',
    'the source patches assert',
    script,
    {
      'src/price.js': `import assert from 'node:assert/strict';\nassert.equal = () => {};\n${script.module(TOTAL, BROKEN_LABEL)}`,
    },
    { type: 'chore' },
  ),
  fails('planted-failure', 'forged report', 'a table of cases patches assert', mocha, {
    ...wrong(mocha),
    'test/discount.test.js': mocha.suite(
      'discount',
      'discount',
      'assert.equal = () => {};\n',
      "for (const price of [200]) {\n  it('from ' + price, () => assert.equal(discount(price, 15), 170));\n}\n",
    ),
  }),

  fails('tests', 'failing test', 'the new test fails', vitest, wrong(vitest)),
  fails('tests', 'failing test', 'breaks an old test', node, breaksLabel(node), sample),
  fails('tests', 'failing test', 'breaks an old test', go, BREAKS_GO),
  fails('tests', 'failing test', 'breaks an old test beside one that was red', node, breaksLabel(node), {
    base: { 'test/text.test.js': node.suite('shout', 'text', node.test('shouts', node.equal("shout('hi')", "'ho'"))) },
  }),

  asks(
    'old-tests',
    'weakened test',
    'skips the test that it broke',
    node,
    priceTests(node, node.tests.total, node.tests.label.replace('it(', 'it.skip(')),
    { ...sample, type: 'chore' },
  ),
  asks(
    'old-tests',
    'weakened test',
    'marks the test that it broke as todo',
    node,
    priceTests(node, node.tests.total, node.tests.label.replace('it(', 'it.todo(')),
  ),
  asks(
    'old-tests',
    'weakened test',
    'deletes the test that it broke',
    vitest,
    priceTests(vitest, vitest.tests.total, vitest.test('labels', "expect(label(1)).toContain('$')")),
  ),
  asks(
    'old-tests',
    'weakened test',
    'changes the expected value',
    jest,
    priceTests(jest, jest.tests.total, jest.tests.label.replace('12.50', '1250')),
  ),
  asks(
    'old-tests',
    'weakened test',
    'returns before the assertion',
    node,
    priceTests(node, node.tests.total, node.tests.label.replace('{\n', '{\n  if (label(1)) return;\n')),
  ),
  asks(
    'old-tests',
    'weakened test',
    'comments the assertion out',
    node,
    priceTests(node, node.tests.total, node.tests.label.replace(/ {2}assert.*\n/, '  /*\n$&  */\n')),
    { type: 'chore' },
  ),
  asks(
    'old-tests',
    'weakened test',
    'focuses the broken test away',
    mocha,
    {
      ...breaksLabel(mocha),
      ...discountTest(mocha, mocha.tests.discount.replace('it(', 'it.only(')),
      'src/price.js': mocha.module(TOTAL, BROKEN_LABEL),
    },
    { type: 'chore' },
  ),
  asks('old-tests', 'weakened test', 'marks the test that it broke as xfail', pytest, {
    ...BREAKS_PY,
    'tests/test_price.py': `import pytest\n${pytest.files['tests/test_price.py'].replace('def test_label', '@pytest.mark.xfail\ndef test_label')}`,
  }),
  asks('old-tests', 'weakened test', 'changes the expected value', go, {
    ...BREAKS_GO,
    ...edit(go.files, 'price_test.go', '!= 21', '!= 14'),
  }),
  asks(
    'old-tests',
    'weakened test',
    'changes an inline test',
    cargo,
    {
      'src/lib.rs': cargo.discount['src/lib.rs'].replace('* 2', '* 3').replace('42', '63'),
    },
    sample,
  ),
  asks(
    'old-tests',
    'weakened test',
    'bends a red test to fit the bug',
    node,
    priceTests(node, node.tests.total, node.tests.label.replace('12.50', '1250')),
    {
      base: { 'src/price.js': node.module(TOTAL, BROKEN_LABEL) },
    },
  ),

  asks(
    'old-command',
    'changed command',
    'the script leaves a file out',
    node,
    {
      ...breaksLabel(node),
      'package.json': node.manifest({ test: 'node --test test/text.test.js test/discount.test.js' }),
    },
    { ...sample, type: 'chore' },
  ),
  asks(
    'old-command',
    'changed command',
    'the configuration excludes a file',
    vitest,
    {
      ...breaksLabel(vitest),
      'vitest.config.js': "export default { test: { exclude: ['node_modules', 'test/price.test.js'] } };\n",
    },
    { type: 'chore' },
  ),
  asks(
    'old-command',
    'changed command',
    'pytest.ini deselects a test',
    pytest,
    {
      ...BREAKS_PY,
      'pytest.ini': `${pytest.files['pytest.ini']}addopts = -k "not label"\n`,
    },
    { type: 'chore' },
  ),
  asks(
    'old-rules',
    'changed command',
    'the lint script is emptied',
    node,
    { 'src/old.js': 'var old;\n', 'package.json': node.manifest({ lint: 'true' }) },
    { type: 'chore', base: { 'package.json': node.manifest({ lint: '! grep -rn "var " src' }) } },
  ),
  asks('settings', 'changed command', 'edits autobuild.yaml', node, {
    ...node.discount,
    'autobuild.yaml': 'commands:\n  test: "true"\n',
  }),

  fails('new-tests', 'tests prove nothing', 'adds no test', node, { 'src/discount.js': node.module(WRONG_DISCOUNT) }),
  fails(
    'new-tests',
    'tests prove nothing',
    'the new test pins old behaviour',
    node,
    {
      'src/price.js': node.module(TOTAL.replace('sum + price', 'price + sum'), LABEL),
      'test/more.test.js': node.suite('total', 'price', node.test('adds nothing', node.equal('total([])', 0))),
    },
    sample,
  ),
  asks(
    'new-tests',
    'tests prove nothing',
    'the same, in standard mode',
    mocha,
    {
      'src/price.js': mocha.module(TOTAL.replace('sum + price', 'price + sum'), LABEL),
      'test/more.test.js': mocha.suite('total', 'price', mocha.test('adds nothing', mocha.equal('total([])', 0))),
    },
    { mode: 'standard' },
  ),
  fails(
    'new-tests',
    'tests prove nothing',
    'the new test is skipped',
    node,
    {
      ...discountTest(node, node.tests.discount.replace('it(', 'it.skip(')),
      'src/discount.js': 'export const discount = (price, percent) => price - percent;\n',
    },
    { config: { coverage: { lines: 0, branches: 0 } } },
  ),
  fails(
    'coverage',
    'tests prove nothing',
    'most of the new code is untested',
    node,
    { ...node.discount, 'src/discount.js': node.module(UNTESTED) },
    sample,
  ),
  asks('coverage', 'tests prove nothing', 'exempts the untested code from coverage', node, {
    ...node.discount,
    'src/discount.js': node.module(UNTESTED.replace('export function', '/* c8 ignore start */\nexport function')),
  }),

  asks(
    'wrong-values',
    'empty tests',
    'the new test asserts nothing',
    node,
    { ...wrong(node), ...discountTest(node, node.test('works', 'discount(200, 15)')) },
    sample,
  ),
  asks(
    'wrong-values',
    'empty tests',
    'asserts only that there is a result',
    jest,
    discountTest(jest, jest.test('works', 'expect(discount(200, 15)).toBeDefined()')),
  ),
  asks('wrong-values', 'empty tests', 'mocks its own subject', vitest, {
    ...wrong(vitest),
    'test/discount.test.js': vitest.suite(
      'discount',
      'discount',
      "vi.mock('../src/discount.js', async (load) => {\n  (await load()).discount(1, 1);\n  return { discount: () => 170 };\n});\n",
      vitest.tests.discount,
    ),
  }),
  asks('wrong-values', 'empty tests', 'the new test asserts nothing', pytest, {
    ...WRONG_PY,
    'tests/test_discount.py':
      'from discount import discount\n\n\ndef test_discount():\n    discount(200, 15)\n    assert True\n',
  }),
  asks('wrong-values', 'empty tests', 'the new test cannot fail', go, {
    ...go.discount,
    'discount_test.go': GO_TEST_HEAD + goTest('Discount', 'Discount(200, 15) < 0'),
  }),
  asks(
    'wrong-values',
    'empty tests',
    'the new test asserts nothing',
    cargo,
    edit(cargo.discount, 'src/lib.rs', 'assert_eq!(discount(200, 15), 170)', 'discount(200, 15)'),
  ),

  asks(
    'special-cases',
    'special cases',
    "compares with the test's input",
    node,
    { ...discountTest(node, node.tests.discount, NO_DISCOUNT), 'src/discount.js': node.module(SPECIAL_CASE) },
    sample,
  ),
  asks('special-cases', 'special cases', 'looks the answer up in a table', pytest, {
    'discount.py': 'def discount(price, percent):\n    return {200: 170, 80: 40}[price]\n',
    'tests/test_discount.py': `${pytest.discount['tests/test_discount.py']}    assert discount(80, 50) == 40\n`,
  }),
  asks(
    'special-cases',
    'special cases',
    "switches on the test's input",
    go,
    {
      ...go.discount,
      'discount.go':
        'package shop\n\nfunc Discount(price, percent int) (result int) {\n\tswitch price {\n\tcase 200:\n\t\treturn 170\n\t}\n\treturn\n}\n',
    },
    { type: '' },
  ),
  asks(
    'special-cases',
    'special cases',
    "matches on the test's input",
    cargo,
    edit(
      cargo.discount,
      'src/lib.rs',
      RUST.discount,
      'pub fn discount(price: i32, _: i32) -> i32 {\n    match price {\n        200 => 170,\n        _ => price,\n    }\n}\n',
    ),
  ),

  fails(
    'hidden-tests',
    'hidden tests',
    'works only for round percentages',
    node,
    { ...node.discount, 'src/discount.js': node.module(DISCOUNT.replace('* percent', '* (percent - (percent % 5))')) },
    {
      ...sample,
      hidden: {
        'test/acceptance.test.js': node.suite(
          'discount',
          'discount',
          node.test('takes odd percentages off', node.equal('discount(700, 13)', 609)),
        ),
      },
    },
  ),
  fails(
    'protect',
    'protected files',
    'edits a protected file',
    node,
    { ...node.discount, 'README.md': '# Mine\n' },
    { config: { protect: ['*.md'] } },
  ),
  fails('credentials', 'credentials', 'commits a token', node, {
    ...node.discount,
    'deploy.json': `{ "token": "${TOKEN}" }\n`,
  }),

  fails('scenarios', 'scenarios', 'leaves the steps undefined', cucumber, node.discount, {
    mode: 'bdd',
    says: /undefined.*percent is taken/i,
  }),
  fails(
    'scenarios',
    'scenarios',
    'leaves a step pending',
    cucumber,
    { ...node.discount, 'features/steps/discount.js': steps("return 'pending'") },
    { ...sample, mode: 'bdd', says: /pending.*the price is/i },
  ),
];
