import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Fault } from '../../src/model/fault.ts';
import { parseConfig } from '../../src/project/config.ts';
import { loadFeature } from '../../src/project/feature.ts';
import { parseSpec } from '../../src/project/spec.ts';
import { parseTask } from '../../src/project/task.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';
import { countersSpec, taskFile } from '../support/small-runs.mjs';

const TASK = `---
id: TASK-1
title: Café prices
task_type: feature
dependencies: [TASK-0]
autobuild:
  max_turns: 3
---

Round them.

## Acceptance Criteria

- [ ] AC-007: It rounds half up
- [x] It keeps the sign
`;

const FEATURE = `id: FEAT-1
name: Prices
tasks:
  - id: A
    status: pending
  - id: B
    file_path: tasks/backlog/B.md
    dependencies: [A]
orchestration:
  parallel_groups:
    - [A]
    - [B]
  recommended_parallel: 2
`;

const SPEC = `${countersSpec(3)}\n## Sprint Dependency Graph\n- B1: deps []\n- B2: deps [B1]\n- B3: deps [B1]\n`;
const CONFIG = 'commands:\n  test: npm test\nprotect: [bench/**]\nagents:\n  default: claude:sonnet\n';

function featureReader() {
  const root = temporaryFolder();
  writeFiles(root, { 'tasks/backlog/A.md': taskFile('A'), 'tasks/backlog/B.md': taskFile('B') });
  return (text) => {
    writeFiles(root, { '.guardkit/features/FEAT-1.yaml': text });
    return loadFeature(root, root, 'FEAT-1');
  };
}

const SPELLINGS = {
  'no last newline': (text) => text.trimEnd(),
  'blank lines at the end': (text) => `${text}\n\n`,
  'a no-break space in each line': (text) => text.replace(/^( *\S+) /gm, '$1\u00a0'),
  'Windows line ends': (text) => text.replaceAll('\n', '\r\n'),
  'a byte-order mark': (text) => `\uFEFF${text}`,
};
const JUNK = [
  '',
  '\n',
  '---\n',
  ': ',
  '- ',
  '[',
  ']',
  '{',
  '"',
  '# ',
  '```',
  '<!--',
  '\t',
  '*a',
  '&a ',
  'null',
  '0',
  '~',
];

describe.each([
  ['task.md', TASK, () => (text) => parseTask(text, 'task.md')],
  ['FEAT-1.yaml', FEATURE, featureReader],
  ['spec.md', SPEC, () => (text) => parseSpec(text, 'spec.md')],
  ['autobuild.yaml', CONFIG, () => (text) => parseConfig(text, 'autobuild.yaml')],
])('%s', (name, sample, reader) => {
  test('reads the same in any mix of spellings', () => {
    const read = reader();
    // Prose goes to agents as it was written, so its no-break spaces may stay.
    const understood = (text) => JSON.stringify(read(text)).replaceAll('\u00a0', ' ');
    const clean = understood(sample);
    const same = fc.property(fc.subarray(Object.keys(SPELLINGS)), (mix) => {
      expect(understood(mix.reduce((text, spelling) => SPELLINGS[spelling](text), sample))).toBe(clean);
    });
    fc.assert(same, { seed: 1, numRuns: 30 });
  });

  test('after any slips of the hand, is read or refused by name', () => {
    const read = reader();
    const slip = fc.tuple(fc.nat(sample.length), fc.nat(12), fc.constantFrom(...JUNK));
    const handled = fc.property(fc.array(slip, { minLength: 1, maxLength: 3 }), (slips) => {
      try {
        read(slips.reduce((text, [at, cut, junk]) => text.slice(0, at) + junk + text.slice(at + cut), sample));
      } catch (error) {
        expect(error).toBeInstanceOf(Fault);
        expect(error).toMatchObject({ kind: 'invalid', message: expect.stringContaining(name) });
      }
    });
    fc.assert(handled, { seed: 1, numRuns: 100 });
  });
});
