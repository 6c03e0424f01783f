import { expect, test } from 'vitest';
import { newProblems } from '../../src/evidence/problems.ts';

const texts = (before, after, renames = []) => newProblems(before, after, new Map(renames)).map(({ text }) => text);
const eslint = (files, total) =>
  `\n> shop@1.0.0 lint\n> eslint\n\n${Object.entries(files)
    .map(([file, lines]) => `${file}\n${lines.map((line) => `  ${line}\n`).join('')}`)
    .join('\n')}\n✖ ${total} (in 0.${total.length}s)\n`;

test('an old problem that moved, or whose file was renamed, is not new', () => {
  const before = eslint(
    { 'src/a.js': ['3:1  error  Unexpected var  no-var', '9:1  error  Missing semicolon  semi'] },
    '2 problems',
  );
  const after = eslint(
    { 'src/b.js': ['14:5  error  Unexpected var  no-var', '20:1  warning  Too long  max-len'] },
    '1 problem',
  );
  expect(texts(before, after, [['src/a.js', 'src/b.js']])).toEqual([]);
});

test('the same problem in another file, or once more in the same file, is new', () => {
  const problem = (line) => `${line}:1  error  Unexpected var  no-var`;
  const before = eslint({ 'src/a.js': [problem(3)], 'src/b.js': [problem(1)] }, '2 problems');
  const after = eslint({ 'src/a.js': [problem(3), problem(8)], 'src/c.js': [problem(1)] }, '3 problems');
  expect(texts(before, after)).toEqual([
    'src/a.js: 8:1 error Unexpected var no-var',
    'src/c.js: 1:1 error Unexpected var no-var',
  ]);
});

test('a compiler is compared by its errors, not by the source that it quotes', () => {
  const error = (line, code, quoted) => `src/a.ts(${line},7): error ${code}: Wrong type.\n  ${line} | ${quoted}\n`;
  const after = error(5, 'TS2322', 'throw error') + error(9, 'TS2345', 'f(x)');
  expect(texts(error(1, 'TS2322', 'let a'), after)).toEqual(['src/a.ts(9,7): error TS2345: Wrong type.']);
});

test('a tool that only lists files is compared line by line', () => {
  expect(texts('a.go\n', 'a.go\nb.go\n')).toEqual(['b.go']);
});
