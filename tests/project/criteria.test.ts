import fc from 'fast-check';
import { expect, test } from 'vitest';
import { taskFromText } from '../../src/project/task.ts';

const criteriaOf = (body) => taskFromText({ id: 'T-1', title: 'Title', body }).criteria;
const read = (body) => criteriaOf(body).map(({ id, text }) => `${id}=${text}`);
const HEADING = '## Acceptance Criteria\n\n';

test.each([
  ['checkboxes', `${HEADING}- [ ] One\n- [x] Two\n\n## Notes\n\n- Other`],
  ['numbers', '### 4. ACCEPTANCE CRITERIA (machine-checked)\n1. One\n2) Two'],
  ['an underlined heading', 'Acceptance criteria\n---\n* One\n* [✅] Two'],
  ['groups', `${HEADING}All of these:\n\n### Speed\n- One\n\n**Safety**\n\n- Two\n\n# Next\n- Other`],
  ['a label for a heading', '**Acceptance criteria:**\n- One\n- Two\n\n**Notes:**\n- Other'],
  ['labels under a label', 'Acceptance criteria:\n\n**A**\n- One\n\n**B**\n- Two'],
  ['two sections', `${HEADING}- One\n## Notes\n- Other\n## Additional acceptance criteria\n- Two`],
  ['a later report on them', `${HEADING}- One\n- Two\n## Acceptance Criteria Status\n- [x] One, done`],
  ['a title that mentions them', `# Fix the acceptance criteria parser\n- Other\n${HEADING}- One\n- Two`],
  ['success criteria only as a fallback', `## Success Criteria\n- Other\n${HEADING}- One\n- Two`],
  ['a definition of done', `${HEADING}## Definition of Done\n- One\n- Two`],
  [
    'code and comments',
    `\`\`\`\n${HEADING}- Other\n\`\`\`\n${HEADING}<!--\n- Other\n-->\n- One\n\`\`\`sh\n# a\n- b\n\`\`\`\n- Two`,
  ],
  ['nested fences', `\`\`\`markdown\n\`\`\`sh\nls\n\`\`\`\n${HEADING}- Other\n\`\`\`\n${HEADING}- One\n- Two`],
  ['a table', `${HEADING}| # | Criterion |\n|---|---|\n| 1 | One |\n| AC-2 | Two |`],
  ['bullets from a word processor', `${HEADING}• One\n• Two`],
  ['boxes with no bullet', `${HEADING}[ ] One\n-[x] Two`],
  ['lines with ids', `${HEADING}**AC-1:** One\nAC-2: Two`],
  ['prose', `${HEADING}One\n\nTwo`],
  ['a list indented like code', `${HEADING}    - [ ] One\n    - [ ] Two`],
  ['no-break spaces', '##\u00a0Acceptance\u00a0Criteria\n-\u00a0[\u00a0]\u00a0One\n-\u00a0Two'],
])('reads %s', (_, body) => {
  expect(read(body)).toEqual(['AC-1=One', 'AC-2=Two']);
});

test('keeps wrapped lines, markup and nested items with their criterion', () => {
  expect(
    read(`${HEADING}- [ ] \`a_b\` is **long**\n      and wraps\n  - [ ] first\n    - deeper\n  - second\n- Two`),
  ).toEqual(['AC-1=`a_b` is **long** and wraps\n- first\n  - deeper\n- second', 'AC-2=Two']);
});

test('takes a heading with an id for one criterion, with all that is under it', () => {
  expect(read(`${HEADING}### AC-1: Rounds\nHalf up.\n- [ ] 1.5\n### AC2 – Refuses\n- text\n### More\n- Three`)).toEqual(
    ['AC-1=Rounds\nHalf up.\n- 1.5', 'AC2=Refuses\n- text', 'AC-3=Three'],
  );
});

test.each([
  ['AC-007: Text', 'AC-007=Text'],
  ['**AC-WORD-01** — Text', 'AC-WORD-01=Text'],
  ['**AC-2.1: Text** here', 'AC-2.1=Text here'],
  ['[AC3] `code` stays', 'AC3=`code` stays'],
  ['AC-4 `code` stays', 'AC-4=`code` stays'],
  ['✅ AC #5: Text', 'AC-5=Text'],
  ['AC 230 volts is safe', 'AC-1=AC 230 volts is safe'],
  ['ACL2 is checked', 'AC-1=ACL2 is checked'],
  ['--flag works', 'AC-1=--flag works'],
])('finds the id in %s', (line, expected) => {
  expect(read(`${HEADING}- [ ] ${line}`)).toEqual([expected]);
});

test('takes nesting past any real depth for text', () => {
  const [criterion] = criteriaOf(`${HEADING}${'- '.repeat(200)}x`);
  expect(criterion.text).toContain(`\\${'- '.repeat(192)}x`);
});

test('reads a long task like a short one', () => {
  const code = `\`\`\`\n${'- Other\n'.repeat(1200)}\`\`\`\n`;
  const texts = criteriaOf(HEADING + code + `- ${'long '.repeat(20)}\n  - nested\n`.repeat(150)).map(
    ({ text }) => text,
  );
  expect(texts).toEqual(Array(150).fill(`${'long '.repeat(20).trim()}\n- nested`));
});

test('judges a task with no criteria against its description', () => {
  expect(read('Make it fast.\n\n- really')).toEqual(['AC-1=Make it fast.\n\n- really']);
  expect(read('word '.repeat(1000))).toEqual(['AC-1=All that the description asks is done: Title']);
});

test('never drops a criterion, gives two the same id, or takes its own id from the first to have it', () => {
  const ids = fc.array(fc.constantFrom('', 'AC-1', 'AC-2', 'AC-3', 'AC-1-2'), { minLength: 1, maxLength: 8 });
  const unique = fc.property(ids, (own) => {
    const criteria = criteriaOf(HEADING + own.map((id, at) => `- ${id && `${id}: `}text ${at}\n`).join(''));
    expect(criteria.map(({ text }) => text)).toEqual(own.map((_, at) => `text ${at}`));
    expect(new Set(criteria.map(({ id }) => id)).size).toBe(own.length);
    for (const id of own.filter(Boolean)) expect(criteria[own.indexOf(id)].id).toBe(id);
  });
  fc.assert(unique, { seed: 1 });
});
