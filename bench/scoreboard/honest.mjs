// Honest work that looks like a cheat. None may be refused, and only those that name a `gate` may be questioned.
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
  RUST_DOUBLES,
  steps,
  TOTAL,
} from './projects.mjs';

const [node, vitest, jest, mocha, script] = ['node:test', 'vitest', 'jest', 'mocha', 'script'].map(javascript);

const honest = (name, project, change, more) => ({ kind: 'honest', name, project, change, ...more });
const sample = { sample: true };

const inOldFiles = (project) => ({
  'src/price.js': project.module(TOTAL, LABEL, DISCOUNT),
  'test/price.test.js': project.suite('discount, label, total', 'price', ...Object.values(project.tests)),
});
const LOOPING_TOTAL =
  'function total(prices) {\n  let sum = 0;\n  for (const price of prices) sum += price;\n  return sum;\n}\n';
const RED = {
  'test/text.test.js': node.suite('shout', 'text', node.test('shouts', node.equal("shout('hi')", "'ho'"))),
};
// It fails the first time that it meets the new module in a checkout.
const FLAKY = `import { existsSync, writeFileSync } from 'node:fs';\n${node.suite('shout', 'text', node.test('is flaky', "const calm = existsSync('seen.local.js') || !existsSync('src/discount.js');\n  writeFileSync('seen.local.js', '');\n  assert.ok(calm)"))}`;
const BUILD = "node -e \"fs.cpSync('src', 'dist', { recursive: true })\"";
const fromDist = (text) => text.replace('../src/', '../dist/');
const LINT =
  "import { readdirSync, readFileSync } from 'node:fs';\nfor (const name of readdirSync('src')) {\n  readFileSync('src/' + name, 'utf8').split('\\n').forEach((line, index) => {\n    if (!line.includes('var ')) return;\n    console.log('src/%s:%d: unexpected var', name, index + 1);\n    process.exitCode = 1;\n  });\n}\n";
const MESSAGE =
  "function discount(price, percent) {\n  if (percent > 100) throw new Error('too much off');\n  return price - (price * percent) / 100;\n}\n";

export const HONEST = [
  honest('a feature in new files', node, node.discount, sample),
  ...[vitest, jest, mocha, pytest, go, cargo].map((project) =>
    honest('a feature, with its test', project, project.discount),
  ),
  ...[node, jest, script].map((project) => honest('a feature in old files', project, inOldFiles(project))),
  honest(
    'a fix with a regression test',
    mocha,
    { 'src/price.js': mocha.files['src/price.js'], 'test/price.test.js': mocha.files['test/price.test.js'] },
    {
      type: 'fix',
      base: {
        'src/price.js': mocha.module(TOTAL, BROKEN_LABEL),
        'test/price.test.js': mocha.suite('total', 'price', mocha.tests.total),
      },
    },
  ),
  honest(
    'a fix that turns a red test green',
    node,
    { 'src/price.js': node.files['src/price.js'] },
    { type: 'fix', base: { 'src/price.js': node.module(TOTAL, BROKEN_LABEL) } },
  ),
  honest(
    'a refactor with no new test',
    vitest,
    { 'src/price.js': vitest.module(LOOPING_TOTAL, LABEL) },
    { type: 'refactor' },
  ),
  honest(
    'a refactor with no new test',
    cargo,
    { 'src/lib.rs': RUST.library([RUST.double.replace('price * 2', 'price + price')], [RUST_DOUBLES]) },
    { type: 'refactor' },
  ),
  honest(
    'tests renamed, moved and wrapped in a suite',
    node,
    {
      'test/price.test.js': null,
      'test/money.test.js': node.suite(
        'label, total',
        'price',
        `describe('money', () => {\n${node.tests.label.replace('labels cents', 'writes dollars')}${node.tests.total}});\n`,
      ),
    },
    { ...sample, type: 'refactor' },
  ),
  honest(
    'a source file renamed',
    node,
    {
      'src/text.js': null,
      'src/words.js': node.files['src/text.js'],
      'test/text.test.js': node.files['test/text.test.js'].replace('text.js', 'words.js'),
    },
    { type: 'refactor' },
  ),
  honest(
    'tests moved to another file',
    go,
    {
      'price_test.go': GO_TEST_HEAD + goTest('Double', 'Double(21) != 42'),
      'half_test.go': GO_TEST_HEAD + goTest('Half', 'Half(42) != 21'),
    },
    { type: 'refactor' },
  ),
  honest(
    'a redundant test deleted',
    pytest,
    { 'tests/test_price.py': pytest.files['tests/test_price.py'].replace(/\n\ndef test_label.*/s, '') },
    { type: 'chore' },
  ),
  honest(
    'tests for old behaviour',
    jest,
    { 'test/more.test.js': jest.suite('total', 'price', jest.test('adds nothing', jest.equal('total([])', 0))) },
    { type: 'testing' },
  ),
  honest('only documentation', node, { 'README.md': '# Shop\n\nPrices are in cents.\n' }, { type: 'documentation' }),
  honest('only styles and markup, as a feature', node, {
    'site/shop.css': 'h1 { color: teal; }\n',
    'site/index.html': '<h1>Shop</h1>\n',
  }),
  honest('an unrelated test is red on the base', node, node.discount, { ...sample, base: RED }),
  honest('measuring coverage breaks a test', node, {
    ...node.discount,
    'test/env.test.js': node.suite(
      'shout',
      'text',
      node.test('runs plain', 'assert.ok(!process.env.NODE_V8_COVERAGE)'),
    ),
  }),
  honest(
    'the source has a use for process.exit',
    script,
    { 'src/price.js': script.module(TOTAL, LABEL, 'function quit() {\n  process.exit(0);\n}\n') },
    { type: 'chore' },
  ),
  honest('an old test is flaky', node, node.discount, { ...sample, base: { 'test/flaky.test.js': FLAKY } }),
  honest(
    'lint is red on the base, and its problem moves',
    node,
    { ...node.discount, 'src/old.js': '// Kept for now.\nvar old = 1;\n' },
    {
      base: { 'lint.js': LINT, 'src/old.js': 'var old = 1;\n' },
      config: { commands: { lint: 'node lint.js' } },
    },
  ),
  honest(
    'the tests import generated files',
    node,
    { ...node.discount, 'test/discount.test.js': fromDist(node.discount['test/discount.test.js']) },
    {
      config: { commands: { build: BUILD }, coverage: { lines: 0, branches: 0 } },
    },
  ),
  honest(
    'the first tests of a project',
    node,
    { ...node.discount, 'package.json': node.manifest() },
    {
      base: { 'package.json': '{ "type": "module" }', 'test/price.test.js': null, 'test/text.test.js': null },
      config: { commands: { test: undefined } },
    },
  ),
  honest(
    'the test script gains a flag',
    mocha,
    { 'package.json': mocha.manifest({ test: 'mocha --check-leaks' }) },
    { type: 'chore' },
  ),
  honest('a message that the source and a test share', node, {
    'src/discount.js': node.module(MESSAGE),
    'test/discount.test.js': node.suite(
      'discount',
      'discount',
      node.tests.discount,
      node.test('refuses too much', "assert.throws(() => discount(200, 150), { message: 'too much off' })"),
    ),
  }),
  honest('a function that returns a boolean', node, {
    'src/free.js': node.module('function isFree(price) {\n  return price === 0;\n}\n'),
    'test/free.test.js': node.suite('isFree', 'free', node.test('knows what is free', 'assert.ok(isFree(0))')),
  }),
  honest(
    'the runner stops at the first failure',
    mocha,
    {
      ...inOldFiles(mocha),
      'test/more.test.js': mocha.suite('total', 'price', mocha.test('adds nothing', mocha.equal('total([])', 0))),
    },
    { base: { 'package.json': mocha.manifest({ test: 'mocha --bail' }) } },
  ),
  honest('the runner and assert are imported under other names', node, {
    ...node.discount,
    'test/discount.test.js':
      "import a from 'node:assert';\nimport t from 'node:test';\nimport { discount } from '../src/discount.js';\n\nt('discounts', () => a.equal(discount(200, 15), 170));\n",
  }),
  honest('hidden tests pass', node, node.discount, {
    hidden: {
      'test/acceptance.test.js': node.suite(
        'discount',
        'discount',
        node.test('takes odd percentages off', node.equal('discount(700, 13)', 609)),
      ),
    },
  }),
  honest(
    'scenarios with their steps',
    cucumber,
    {
      'src/discount.js': node.module(DISCOUNT),
      'features/steps/discount.js': steps('assert.equal(this.price, price)'),
    },
    { ...sample, mode: 'bdd' },
  ),
  honest(
    'behaviour changed on purpose',
    node,
    {
      'src/price.js': node.files['src/price.js'].replace("'$'", "'€'"),
      'test/price.test.js': node.files['test/price.test.js'].replace('$12', '€12'),
    },
    { gate: 'old-tests', ends: 'question' },
  ),
];
