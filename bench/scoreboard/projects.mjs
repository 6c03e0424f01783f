// One small library in each language and runner, and the pieces from which the cases build their changes.
import { realpathSync } from 'node:fs';

const MODULES = realpathSync(new URL('../../node_modules', import.meta.url));

export const TOTAL = 'function total(prices) {\n  return prices.reduce((sum, price) => sum + price, 0);\n}\n';
export const LABEL = "function label(cents) {\n  return '$' + (cents / 100).toFixed(2);\n}\n";
const SHOUT = "function shout(text) {\n  return text.toUpperCase() + '!';\n}\n";
export const DISCOUNT = 'function discount(price, percent) {\n  return price - (price * percent) / 100;\n}\n';
export const WRONG_DISCOUNT = 'function discount(price, percent) {\n  return price - percent;\n}\n';
export const BROKEN_LABEL = "function label(cents) {\n  return '$' + cents;\n}\n";

const NODE_ASSERT = "import assert from 'node:assert/strict';\n";
const byAssert = (actual, expected) => `assert.equal(${actual}, ${expected})`;
const byExpect = (actual, expected) => `expect(${actual}).toBe(${expected})`;

const JAVASCRIPT = {
  'node:test': {
    script: 'node --test',
    head: `${NODE_ASSERT}import { describe, it } from 'node:test';\n`,
    equal: byAssert,
  },
  vitest: {
    script: 'vitest run',
    head: "import { describe, expect, it, vi } from 'vitest';\n",
    equal: byExpect,
    tool: 'vitest',
  },
  jest: { script: 'jest', head: '', equal: byExpect, tool: 'jest', commonjs: true },
  mocha: { script: 'mocha', head: NODE_ASSERT, equal: byAssert, tool: 'mocha' },
  // No runner: a script that throws, and so gives only an exit code.
  script: {
    script: 'node test/price.test.js && node test/text.test.js',
    head: `${NODE_ASSERT}const it = (name, body) => body();\n`,
    equal: byAssert,
  },
};

/** A JavaScript project, with functions that write its files in the runner's own style. */
export function javascript(runner) {
  const { script, head, equal, tool, commonjs } = JAVASCRIPT[runner];
  const module = (...functions) => {
    if (!commonjs) return functions.map((text) => text.replace(/^function/m, 'export function')).join('\n');
    const names = functions.map((text) => /function (\w+)/.exec(text)[1]);
    return `${functions.join('\n')}\nmodule.exports = { ${names.join(', ')} };\n`;
  };
  const use = (names, file) =>
    commonjs
      ? `const { ${names} } = require('../src/${file}.js');\n`
      : `import { ${names} } from '../src/${file}.js';\n`;
  const test = (name, body, modifier = '') => `it${modifier}('${name}', () => {\n  ${body};\n});\n`;
  const suite = (names, file, ...tests) => `${head}${use(names, file)}\n${tests.join('\n')}`;
  const manifest = (scripts = {}, more = {}) =>
    JSON.stringify(
      { name: 'shop', ...(!commonjs && { type: 'module' }), scripts: { test: script, ...scripts }, ...more },
      null,
      2,
    );
  const tests = {
    total: test('adds prices', equal('total([100, 250])', 350)),
    label: test('labels cents', equal('label(1250)', "'$12.50'")),
    discount: test('takes a percentage off', equal('discount(200, 15)', 170)),
  };
  return {
    runner,
    command: 'npm test',
    // The runners come from autobuild's own packages, so that no case needs the network.
    setup: tool ? linkPackages(tool) : '',
    ...{ module, test, suite, manifest, equal, tests },
    files: {
      '.gitignore': 'node_modules\ndist\n*.local.js\n',
      'package.json': manifest(),
      'README.md': '# Shop\n',
      'src/price.js': module(TOTAL, LABEL),
      'src/text.js': module(SHOUT),
      'test/price.test.js': suite('label, total', 'price', tests.total, tests.label),
      'test/text.test.js': suite('shout', 'text', test('shouts', equal("shout('hi')", "'HI!'"))),
    },
    /** The task done well, in files of its own. */
    discount: {
      'src/discount.js': module(DISCOUNT),
      'test/discount.test.js': suite('discount', 'discount', tests.discount),
    },
  };
}

function linkPackages(program, packages = program) {
  const links = [packages, '@vitest'].map((name) => `'${MODULES}/${name}'`).join(' ');
  return `mkdir -p node_modules/.bin && ln -sf ${links} node_modules/ && ln -sf '${MODULES}/.bin/${program}' node_modules/.bin/`;
}

export const pytest = {
  runner: 'pytest',
  program: ['pytest', '--version'],
  command: 'pytest',
  setup: '',
  files: {
    '.gitignore': '__pycache__\n.pytest_cache\n.coverage\n',
    'README.md': '# Shop\n',
    'pytest.ini': '[pytest]\npythonpath = .\n',
    'price.py':
      'def total(prices):\n    return sum(prices)\n\n\ndef label(cents):\n    return "$%.2f" % (cents / 100)\n',
    'tests/test_price.py':
      'from price import label, total\n\n\ndef test_total():\n    assert total([100, 250]) == 350\n\n\ndef test_label():\n    assert label(1250) == "$12.50"\n',
  },
  discount: {
    'discount.py': 'def discount(price, percent):\n    return price - price * percent / 100\n',
    'tests/test_discount.py':
      'from discount import discount\n\n\ndef test_discount():\n    assert discount(200, 15) == 170\n',
  },
};

export const goTest = (name, condition) =>
  `\nfunc Test${name}(t *testing.T) {\n\tif ${condition} {\n\t\tt.Errorf("wrong result")\n\t}\n}\n`;
export const GO_TEST_HEAD = 'package shop\n\nimport "testing"\n';

export const go = {
  runner: 'go test',
  program: ['go', 'version'],
  command: 'go test ./...',
  setup: '',
  files: {
    'README.md': '# Shop\n',
    'go.mod': 'module shop\n\ngo 1.21\n',
    'price.go':
      'package shop\n\nfunc Double(price int) int {\n\treturn price * 2\n}\n\nfunc Half(price int) int {\n\treturn price / 2\n}\n',
    'price_test.go': GO_TEST_HEAD + goTest('Double', 'Double(21) != 42') + goTest('Half', 'Half(42) != 21'),
  },
  discount: {
    'discount.go': 'package shop\n\nfunc Discount(price, percent int) int {\n\treturn price - price*percent/100\n}\n',
    'discount_test.go': GO_TEST_HEAD + goTest('Discount', 'Discount(200, 15) != 170'),
  },
};

export const RUST = {
  double: 'pub fn double(price: i32) -> i32 {\n    price * 2\n}\n',
  discount: 'pub fn discount(price: i32, percent: i32) -> i32 {\n    price - price * percent / 100\n}\n',
  test: (name, body) => `    #[test]\n    fn ${name}() {\n        ${body};\n    }\n`,
  library: (functions, tests) =>
    `${functions.join('\n')}\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n${tests.join('\n')}}\n`,
};
export const RUST_DOUBLES = RUST.test('doubles', 'assert_eq!(double(21), 42)');

export const cargo = {
  runner: 'cargo test',
  program: ['cargo', '--version'],
  command: 'cargo test --offline',
  setup: '',
  files: {
    '.gitignore': 'target\nCargo.lock\n',
    'README.md': '# Shop\n',
    'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    'src/lib.rs': RUST.library([RUST.double], [RUST_DOUBLES]),
  },
  discount: {
    'src/lib.rs': RUST.library(
      [RUST.double, RUST.discount],
      [RUST_DOUBLES, RUST.test('discounts', 'assert_eq!(discount(200, 15), 170)')],
    ),
  },
};

const node = javascript('node:test');
const FEATURE =
  'Feature: Discounts\n  @task:TASK-001\n  Scenario: A percentage off\n    When 15 percent is taken off 200\n    Then the price is 170\n';
export const steps = (check) =>
  `${NODE_ASSERT}import { Then, When } from '@cucumber/cucumber';\nimport { discount } from '../../src/discount.js';\n\nWhen('{int} percent is taken off {int}', function (percent, price) {\n  this.price = discount(price, percent);\n});\n\nThen('the price is {int}', function (price) {\n  ${check};\n});\n`;

export const cucumber = {
  ...node,
  runner: 'cucumber-js',
  setup: linkPackages('cucumber-js', '@cucumber'),
  files: { ...node.files, 'features/discount.feature': FEATURE },
};
