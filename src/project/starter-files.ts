import { stringify } from 'yaml';
import type { Commands } from '../model/settings.ts';
import { defined } from './fields.ts';

export const EXAMPLE_ID = 'TASK-EXAMPLE';
export const EXAMPLE_FILE = `tasks/backlog/${EXAMPLE_ID}-explain-the-tests.md`;

/** A real task that suits any project. */
export const EXAMPLE_TASK = `---
id: ${EXAMPLE_ID}
title: Explain how to run the tests
status: backlog
task_type: documentation # decides the gates: feature, fix, refactor, testing, scaffolding…
tags: [docs]
autobuild:
  max_turns: 3
  enable_pre_loop: false # too small to need a design phase
---

# Explain how to run the tests

A newcomer should be able to run this project's tests after reading the README alone. Take the commands from the
project's own files. If it has no tests yet, say so.

## Acceptance Criteria

- [ ] README.md has a section on running the tests
- [ ] Each command in that section is one that this project really has
- [ ] No file but README.md changes
`;

export function configText(commands: Commands): string {
  const detected = defined(commands);
  const block =
    Object.keys(detected).length > 0
      ? stringify({ commands: detected }, { lineWidth: 0 })
      : '# commands:\n#   test: make test\n';
  return `# Every key is optional. A command that is left out is detected, and "" turns one off.
${block}
# copy: [.env] # ignored files that worktrees need
# protect: [bench/**] # a change here fails the attempt
# budget: { item_usd: 25, loop_usd: 50, run_usd: 150 }
# agents:
#   player: claude:sonnet
#   coach: claude:opus
`;
}
