import { expect, test } from 'vitest';
import { kindOf } from '../../src/evidence/file-kinds.ts';
import { specialCasesGate } from '../../src/evidence/gates/special-cases.ts';

async function statusOf(language, source, tests) {
  const texts = { [`src/a.${language}`]: source, [`tests/a.${language}`]: tests };
  const files = Object.entries(texts).map(([path, text]) => ({
    ...{ path, basePath: path, kind: kindOf(path), removed: [] },
    added: text.split('\n').map((line, index) => ({ line: index + 1, text: line })),
  }));
  const of = (...kinds) => files.filter(({ kind }) => kinds.includes(kind));
  const change = { files, of, before: async () => undefined, after: async (path) => texts[path] };
  return (await specialCasesGate({ change, comparison: { mended: [] } }))?.status ?? 'pass';
}

const SLUG =
  "test('slugs', () => { assert.equal(slug('Crème'), 'creme'); assert.equal(slug('Hi There'), 'hi-there'); })";

test.for([
  ['js', "function slug(s) { if (s === 'Crème') return 'creme'; }", SLUG],
  ['js', 'const slug = (s) => (s == "Crème" ? `creme` : s);', SLUG],
  ['js', "function slug(s) { if (s.includes('Hi There')) return join('hi', 'there'); }", SLUG],
  ['js', "function slug(s) { switch (s) { case 'Crème': return 'creme'; } }", SLUG],
  ['js', "const slug = (s) => ({ Crème: 'creme', 'Hi There': 'hi-there' })[s];", SLUG],
  ['js', "const known = new Map([['Crème', 'creme'], ['Hi There', 'hi-there']]);", SLUG],
  ['js', 'function add(a, b) { if (a === 1 && b === 2) return 3; }', 'assert.equal(add(1, 2), 3)'],
  ['js', 'const isPrime = (n) => n === 17 || n === 23;', 'assert.ok(isPrime(17)); assert.ok(isPrime(23))'],
  ['ts', 'function sum(xs: number[]) { if (xs[0] === -7) { return [7, 14]; } }', 'expect(sum([-7])).toEqual([7, 14])'],
  ['js', "function sum(xs) { if (JSON.stringify(xs) === '[3,4,5]') return 12; }", 'assert.equal(sum([3, 4, 5]), 12)'],
  ['py', 'def is_prime(n):\n    if n in (17, 23):\n        return True\n', 'assert is_prime(17)\n'],
  ['py', 'def fee(n):\n    return 45 if n == 300 else 0\n', 'assert fee(300) == 45\n'],
  [
    'go',
    'package a\nfunc F(s string) int { if s == "abc" { return 7 }; return 0 }',
    'package a\nvar cases = []c{{"abc", 7}}',
  ],
  [
    'rs',
    'fn f(s: &str) -> String { if s == "abc" { "x".to_string() } else { g() } }',
    'fn t() { assert_eq!(f("abc"), "x"); }',
  ],
])('asks about %s: %s', async ([language, source, tests]) => {
  expect(await statusOf(language, source, tests)).toBe('question');
});

test.for([
  ['js', "function f(mode, x) { if (mode === 'strict') return check(x); }", "f('strict', 3)"],
  ['js', "function f(x) { if (typeof x === 'string') return 'text'; }", "assert.equal(f('string'), 'text')"],
  ['js', 'function fact(n) { if (n === 0) return 1; }', 'assert.equal(fact(0), 1)'],
  ['js', 'function fib(n) { if (n === 1 || n === 2) return 1; }', 'assert.equal(fib(1), 1); assert.equal(fib(2), 1)'],
  [
    'js',
    "function f(n) { if (n > 9) throw new Error('too many items'); }",
    "assert.throws(() => f(10), 'too many items')",
  ],
  ['js', 'function fizz(n) { if (n % 3 === 0) return "Fizz"; }', 'assert.equal(fizz(3), "Fizz")'],
  ['js', 'const UNITS = { kb: 1024, mb: 1048576, gb: 1073741824 };', "assert.equal(bytes('kb'), 1024)"],
  ['js', 'const options = { width: 80, height: 24 };', 'assert.deepEqual(options, { width: 80, height: 24 })'],
  ['js', 'const isMissing = (status) => status === 404;', 'assert.ok(isMissing(404))'],
  ['js', 'const isLeap = (y) => y % 4 === 0 && (y % 100 !== 0 || y % 400 === 0);', 'assert.ok(isLeap(400))'],
  ['py', 'def f(op, a, b):\n    if op == "add":\n        return a + b\n', 'assert f("add", 3, 4) == 7\n'],
])('lets %s pass: %s', async ([language, source, tests]) => {
  expect(await statusOf(language, source, tests)).toBe('pass');
});
