import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isEssential } from '../../src/model/build.ts';
import { parseSpec } from '../../src/project/spec.ts';
import { draftSchema, writeSpec } from '../../src/project/spec-draft.ts';
import { specOf } from './support.ts';

const WRITTEN = `# Board

## Project Classification
- **Type**: Full-stack (an API and pages)
- **Execution Mode:** SPRINT-TEAM — two branches

## Technical Architecture
Type: a monolith

\`\`\`markdown
## Sprint Plan
### B9: Only an example
\`\`\`

## Commands
- start: begins the timer

## Harness Commands
- test: \`npm run check -- 'a*b'\`
- **Setup**: none

## Sprint Plan

### Backend Sprints

#### Sprint B1-a: Cards
**Goal**: Keep cards.
**Features**: Cards (P0), Labels (P1)
**Acceptance Criteria** (closed loops):
**Cards (P0)**
- [ ] Entry: POST /cards
  answers 201
- [x] Scope: a card of priority (P1) sorts first
**Labels (P1)**
- [ ] A card has labels
- [ ] (P0) Labels are kept
**Out of Scope**: Pages.

---

#### **B2** — Due dates
Goal: Dates.
Acceptance criteria:
1. AC-7: A date is kept
2. [P2] Late cards are listed

### [F1]: The board
- **Goal:** Show it.
- **Acceptance Criteria:**
  - Dragging (P1)
    - [ ] A card moves
- **Dependencies:** B2 (its dates)

## Sprint Dependency Graph
\`\`\`
B1-a: deps []
- **B2**: deps [B1-a] (same table)
\`\`\`
Team-Eligible: YES — branches [B1-a] and [B2]
`;

test('reads a spec as people write it, whichever editor saved it', () => {
  const spec = parseSpec(WRITTEN, 'spec.md');
  expect(spec).toMatchObject({ name: 'Board', type: 'fullstack', mode: 'sprint-team' });
  expect(spec.commands).toEqual({ setup: '', test: "npm run check -- 'a*b'" });
  expect(spec.sprints).toMatchObject([
    { id: 'B1-a', title: 'Cards', side: 'backend', goal: 'Keep cards.', outOfScope: 'Pages.', dependencies: [] },
    { id: 'B2', title: 'Due dates', goal: 'Dates.', dependencies: ['B1-a'] },
    { id: 'F1', title: 'The board', side: 'frontend', goal: 'Show it.', dependencies: ['B2'] },
  ]);
  expect(
    spec.sprints.flatMap(({ criteria }) => criteria).map((each) => [each.id, each.text, isEssential(each)]),
  ).toEqual([
    ['AC-1', 'Entry: POST /cards answers 201', true],
    ['AC-2', 'Scope: a card of priority (P1) sorts first', true],
    ['AC-3', 'A card has labels (P1)', false],
    ['AC-4', '(P0) Labels are kept', true],
    ['AC-7', 'A date is kept', true],
    ['AC-2', '[P2] Late cards are listed', false],
    ['AC-1', 'A card moves (P1)', false],
  ]);
  expect(parseSpec(`\uFEFF${WRITTEN.replaceAll('\n', '\r\n')}`, 'spec.md')).toEqual(spec);
  expect(parseSpec(WRITTEN.replaceAll(' ', '\u00a0'), 'spec.md')).toEqual(spec);
});

test('a spec without a graph is built in order', () => {
  const text = specOf('BACKEND', 'SPRINT', { S1: ['a'], S2: ['b'], S3: ['c'] }).replace('### S2', '### Sprint 2');
  expect(parseSpec(text, 'spec.md').sprints.map(({ dependencies }) => dependencies)).toEqual([[], ['S1'], ['S2']]);
});

test('a sprint whose heading is at the wrong level, or in a comment, is neither lost nor built by mistake', () => {
  const text = specOf('BACKEND', 'SPRINT', { S1: ['a'], S2: ['b'], S3: ['c'], S4: ['d'] })
    .replace('### S2', '#### S2')
    .replace('### S3', '## S3')
    .replace(/### S4[\s\S]*d\n/, '<!--\n$&-->');
  const criteria = parseSpec(text, 'spec.md').sprints.map(
    ({ id, criteria }) => `${id} ${criteria.map(({ text }) => text)}`,
  );
  expect(criteria).toEqual(['S1 a', 'S2 b', 'S3 c']);
});

const two = { B1: ['a'], F1: ['b'] };
test.each([
  [specOf('BACKEND', 'SPRINT', two, { B1: 'F1', F1: 'B1' }), 'my/spec.md:20: dependency cycle: B1 -> F1 -> B1.'],
  [specOf('BACKEND', 'SPRINT', two, { B1: 'B1' }), 'my/spec.md:20: dependency cycle: B1 -> B1.'],
  [specOf('BACKEND', 'SPRINT', two, { B1: '', F1: 'B7' }), 'my/spec.md:21: F1 has an unknown dependency: B7'],
  [specOf('BACKEND', 'SPRINT', two, { B7: '' }), 'my/spec.md:20: B7 is in the graph, and is no sprint.'],
  [specOf('FULLSTACK', 'SPRINT', two, { B1: 'F1', F1: '' }), 'my/spec.md:20: B1 depends on F1, but frontend'],
  [specOf('BACKEND', 'SPRINT', { B1: ['a'], B2: [] }), 'my/spec.md:14: B2 has no acceptance criteria.'],
  [specOf('BACKEND', 'SPRINT', { B1: ['a'], b1: ['b'] }), 'my/spec.md:14: two sprints have the id b1.'],
  [specOf('BACKEND', 'SPRINT', { 'B1/../x': ['a'] }), 'my/spec.md:9: the id "B1/../x" must be'],
  [specOf('BACKEND', 'SPRINT', two).replace('F1: Sprint', 'The'), 'my/spec.md:14: the sprint "The F1" has no id.'],
  [specOf('FRONTEND | BACKEND', 'SPRINT', two), 'my/spec.md:4: "FRONTEND | BACKEND" is not one of'],
  [specOf('BACKEND', 'WATERFALL', two), 'my/spec.md:5: "WATERFALL" is not one of'],
  [specOf('BACKEND', 'SPRINT', { S1: ['a'] }).replace('Type: BACKEND', ''), 'my/spec.md:1: the type is not given.'],
  ['Just some words.', 'my/spec.md:1: there is no sprint.'],
])('names the path, the line and the cause: %#', (text, message) => {
  expect(() => parseSpec(text, 'my/spec.md')).toThrow(message);
});

test('a long spec is read quickly, and one past the limit is refused', () => {
  const sprints = (size) => Object.fromEntries(Array.from({ length: size }, (_, index) => [`S${index}`, ['a', 'b']]));
  expect(parseSpec(specOf('BACKEND', 'SPRINT', sprints(200)), 'spec.md').sprints).toHaveLength(200);
  expect(() => parseSpec(specOf('BACKEND', 'SPRINT', sprints(201)), 'spec.md')).toThrow('the limit is 200');
});

test('whatever a planner writes stays text, and its plan reads back the same', () => {
  const pieces = [
    '\n',
    '## Sprint Plan',
    '### B9: x',
    '```',
    '~~~',
    '<!--',
    '- [ ] y',
    '**Goal**: z',
    'Type: FRONTEND',
    '- B1: deps [B1]',
    '`',
    '---',
    '> ',
    '1. ',
    ' ',
    'word',
  ];
  const prose = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(''));
  const words = prose.map((text) => `w${text}`);
  const sprint = fc.record({
    id: fc.constantFrom('a', 'b', 'c'),
    title: words,
    goal: prose,
    side: fc.constantFrom('backend', 'frontend'),
    dependencies: fc.subarray(['a', 'b', 'c', 'unknown']),
    criteria: fc.array(fc.record({ text: prose.map((text) => `${text}w`), priority: fc.constantFrom('P0', 'P1') }), {
      minLength: 1,
      maxLength: 3,
    }),
  });
  const plan = fc.record({
    name: words,
    type: fc.constantFrom('backend', 'frontend', 'fullstack'),
    overview: prose,
    architecture: prose,
    commands: fc.record({ start: words }),
    features: fc.array(fc.record({ name: prose, description: prose }), { maxLength: 2 }),
    sprints: fc.array(sprint, { minLength: 1, maxLength: 3 }),
  });
  const priorities = (lists) => lists.map(String).sort();
  fc.assert(
    fc.property(plan, (given) => {
      const spec = parseSpec(writeSpec(draftSchema.parse(given)), 'spec.md');
      expect(spec.type).toBe(given.type);
      expect(spec.commands.start).toBe(given.commands.start.replace(/\s+/g, ' ').trim());
      expect(priorities(spec.sprints.map(({ criteria }) => criteria.map(isEssential)))).toEqual(
        priorities(given.sprints.map(({ criteria }) => criteria.map(({ priority }) => priority === 'P0'))),
      );
    }),
    { seed: 7, numRuns: 150 },
  );
});
