import { nodeTest } from '../support/cli.ts';
import type { Move } from '../support/model-server.ts';
import { DONE } from './calls.ts';

export const TASK = {
  'tasks/backlog/TASK-1.md':
    '---\nid: TASK-1\ntitle: Double a number\n---\n\n## Acceptance Criteria\n\n- [ ] double(21) is 42\n',
};

export const BUILD: Move[] = [
  { write: 'src/double.js', content: 'export function double(n) {\n  return n * 2;\n}\n' },
  { write: 'test/double.test.js', content: nodeTest('doubles', 'double', 'assert.equal(subject.double(21), 42)') },
  { result: DONE },
];

export const APPROVAL = {
  decision: 'approve',
  criteria: [{ id: 'AC-1', met: true, evidence: [{ kind: 'test', ref: 'doubles' }] }],
  scores: [{ name: 'architecture', value: 90 }],
};
