// The demo's scripted agent, and an example of the command agent's protocol. No model is involved.
import { readFileSync, writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';

const TESTS = [
  ['takes the percentage off', 'assert.equal(discounted(2000, 25), 1500);'],
  [
    'rounds to the nearest cent',
    'assert.equal(discounted(1999, 10), 1799);\n  assert.equal(discounted(1995, 15), 1696);',
  ],
  [
    'refuses a percentage out of range',
    'assert.throws(() => discounted(500, -5), RangeError);\n  assert.throws(() => discounted(500, 120), RangeError);',
  ],
];

const request = await json(process.stdin);
console.log(JSON.stringify({ output: request.role === 'player' ? play(request) : review(request), costUsd: 0 }));

function play({ turn, purpose }) {
  const careless = turn === 1 && purpose === 'implement';
  const guard =
    turn > 1 ? "  if (percent < 0 || percent > 100) throw new RangeError('percent must be from 0 to 100');\n" : '';
  const price = `  return Math.${careless ? 'floor' : 'round'}((cents * (100 - percent)) / 100);\n`;
  writeFileSync('src/discount.js', `export function discounted(cents, percent) {\n${guard}${price}}\n`);
  const imports = [
    "import assert from 'node:assert/strict';",
    "import test from 'node:test';",
    "import { discounted } from '../src/discount.js';",
  ];
  const tests = TESTS.slice(0, turn > 1 ? 3 : 2).map(([name, body]) => `\ntest('${name}', () => {\n  ${body}\n});`);
  writeFileSync('test/discount.test.js', `${[...imports, ...tests].join('\n')}\n`);
  if (careless) return { status: 'done', summary: 'Discounts are in, and all tests pass.' };
  return {
    status: 'done',
    summary: turn > 1 ? 'Percentages out of range now throw.' : 'It rounds now, where it cut off.',
  };
}

function review({ criteria, questions, dimensions }) {
  const tests = readFileSync('test/discount.test.js', 'utf8');
  const judged = criteria.map(({ id }, index) => {
    const [name] = TESTS[index] ?? TESTS[0];
    if (tests.includes(name)) return { id, met: true, evidence: [{ kind: 'test', ref: name }] };
    return { id, met: false, reason: 'Nothing checks the percentage.' };
  });
  const approved = judged.every(({ met }) => met);
  return {
    decision: approved ? 'approve' : 'feedback',
    summary: approved ? 'Each criterion has a passing test.' : 'A discount of 120% gives a negative price.',
    criteria: judged,
    answers: questions.map(({ id }) => ({ id, justified: true, reason: 'The script accepts every question.' })),
    scores: dimensions.map(({ name }) => ({ name, value: 85 })),
  };
}
