import { expect, test } from 'vitest';
import { findKinds, insertion } from '../../src/evidence/syntax/language.ts';
import { applyEdits, parse } from '../../src/evidence/syntax/parse.ts';

const errorsIn = async (path, text) => findKinds((await parse(path, text)).root, ['ERROR']).map((node) => node.text());

test.for([
  [
    'a.js',
    "import t from 'node:test';\nimport a from 'node:assert';\nt('a', () => { a.equal(f(), 8); });",
    '{ a.equal(1, 2); }',
  ],
  [
    'a.ts',
    "\uFEFF// é😀\r\ndescribe('s', () => {\r\n  it('a', (done) => expect(f()).toEqual(1))\r\n})",
    'expect(1).toEqual(2)',
  ],
  ['a.js', "const { strictEqual: eq } = require('node:assert');\nit('a', () => { eq(f(), 8); });", '{ eq(1, 2); }'],
  ['a.js', "import a, { ok } from 'assert';\ntest('a', () => ok(f()));", "{ ok(false, 'planted'); }"],
  ['a.js', "import { strict as s } from 'node:assert';\ntest('a', () => { s.match(f(), /x/); });", "s.match('a', /b/)"],
  ['a.js', "const eq = require('assert').strict.equal;\ntest('a', () => { eq(f(), 8); });", '{ eq(1, 2); }'],
  [
    'a.js',
    "import { it as shows } from 'node:test';\nshows('a', () => { assert.notEqual(f(), 8); });",
    'notEqual(1, 1)',
  ],
  ['a.js', "test('a', async (t) => { t.is(f(), 1); equals(f(), 2); });", '(t) => { t.is(1, 2); }'],
  [
    'a.py',
    '\nclass TestA(Base):\n\t@mark.unit\n\tdef test_a(self, x):\n\t\tself.assertTrue(x)\n\n\tdef other(self): pass\n',
    '\t@mark.unit\n\tdef test_a_MARK(self, x): self.assertEqual(1, 2)',
  ],
  ['a.go', 'package a\nfunc TestA(tt *check.T) {}\nfunc TestMain(m *testing.M) {}\n', 'func TestA_MARK(t *check.T)'],
  ['a.rs', 'mod tests {\n  #[test]\n  #[should_panic]\n  fn a() {}\n  fn helper() {}\n}\n', 'fn a_MARK0()'],
])("a planted test in %s is in the file's own style", async ([path, text, expected]) => {
  const { language, root } = await parse(path, text);
  const sibling = language.tests(root).at(-1);
  const planted = applyEdits(text, [
    insertion(sibling.node.range().end.index, language.failingTests(sibling, 'MARK', root)),
  ]);
  expect(planted).toContain(expected);
  expect(await errorsIn(path, planted)).toEqual([]);
});

test.for([
  ['a.ts', 'const f = (a: number) => ({ a });', ['"wrong"']],
  ['a.js', 'class A { isOn() { return this.on; } }', ["'true'", "'false'"]],
  ['a.py', 'def f(a):\n    # Doubles.\n    """Docs."""\n    return a * 2\n', ['    return "wrong"\n    """Docs']],
  ['a.py', 'def f(a): return a * 2\n', ['return "wrong"; return']],
  ['a.go', 'package a\nfunc F() (a, b int, c *T, err error) { return }', ['97, 97, new(T), *new(error)']],
  ['a.rs', 'fn f() -> Result<Option<String>, Error> { g() }', ['Ok(Some("wrong".into()))']],
  ['a.rs', 'fn f() -> impl Iterator { g() }', []],
])('a function in %s is made to return a wrong value: %s', async ([path, text, expected]) => {
  const { language, root } = await parse(path, text);
  const spoilt = language
    .wrongValues(findKinds(root, language.functionKinds)[0])
    .map((edit) => applyEdits(text, [edit]));
  expect(spoilt).toEqual(expected.map((part) => expect.stringContaining(part)));
  for (const variant of spoilt) expect(await errorsIn(path, variant)).toEqual([]);
});
