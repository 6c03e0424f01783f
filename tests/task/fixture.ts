import { nodeTest, QUICK_TESTS, SMALL_PROJECT, scriptedProject } from '../support/cli.ts';

export const TASK_FILE = 'tasks/backlog/TASK-001-double.md';
export const TASK = `---
id: TASK-001
title: Double a number # kept as it is
task_type: chore
---

Add \`double\`.

## Acceptance Criteria

- [ ] It doubles
- [ ] It is tested
`;

const doubling = (body) => ({
  'src/double.js': `export function double(n) {\n  return ${body};\n}\n`,
  'test/double.test.js': nodeTest('doubles', 'double', 'assert.equal(subject.double(4), 8)'),
});
export const WORK = { good: doubling('n * 2'), bad: doubling('n + 2') };

export const honest = ({ role }, { done, data }) => (role === 'player' ? done(data.good) : undefined);

/** A small project with TASK-001 in it. `task` runs it with no design phase and no sandbox. */
export function taskProject({ script = honest, files = {}, config = {}, data = {}, name = undefined } = {}) {
  const project = scriptedProject({
    files: { ...SMALL_PROJECT, [TASK_FILE]: TASK, ...files },
    config: { ...QUICK_TESTS, ...config },
    data: { ...WORK, ...data },
    script,
    name,
  });
  const args = (more) => ['task', 'TASK-001', '--json', '--no-pre-loop', '--no-sandbox', ...more];
  return {
    ...project,
    task: (...more) => project.run(...args(more)),
    startTask: (...more) => project.start(args(more)),
    steps: () => project.calls().map(({ purpose, turn }) => `${purpose} ${turn}`),
    worktree: `${project.root}/.guardkit/worktrees/TASK-001`,
    changed: () => project.git('diff', '--name-only', 'main', 'autobuild/TASK-001').split('\n'),
  };
}
