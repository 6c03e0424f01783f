import { expect, test } from 'vitest';
import { until } from '../support/cli.ts';
import { missing } from '../support/programs.ts';
import { inTerminal } from '../support/terminal.ts';
import { taskProject } from './fixture.ts';

const ARGS = ['task', 'TASK-001', '--no-sandbox'];

test.skipIf(missing('tmux', '-V'))(
  'at a terminal the person answers, approves, watches, interrupts and resumes',
  async () => {
    const project = taskProject({
      config: { notify: 'cat >> ../notified.jsonl' },
      script: ({ role }, { done, data, nth, sleep }) => {
        if (role === 'player') return nth === 1 ? sleep(600_000) : done(data.good);
        const questions = [{ question: 'What about strings?', assumption: 'Numbers only.' }];
        return role === 'planner'
          ? { output: { questions, plan: 'Multiply by two.', files: Object.keys(data.good), complexity: 7 } }
          : undefined;
      },
    });
    const first = inTerminal(project, ARGS);
    await first.sees(/What about strings\?/);
    first.type('Throw on strings', 'Enter');
    await first.sees(/Multiply by two\.[\s\S]*Go ahead with this plan\?/);
    first.type('y');
    await first.sees(/TASK-001 {2}turn 1 · player implementing · [\d.]+s\n.*2 agent calls/);
    await until(() => project.calls().length === 2);
    first.type('C-c');
    await first.sees(/interrupted[\s\S]*--resume[\s\S]*exit 130/);
    expect(project.calls()[1].prompt).toContain('Throw on strings');
    expect(project.read('../notified.jsonl')).toContain('"question":"TASK-001: What about strings?"');

    const second = inTerminal(project, ARGS);
    await second.sees(/Resume[\s\S]*Fresh[\s\S]*Cancel/);
    second.type('Enter');
    await second.sees(/TASK-001 approved[\s\S]*exit 0/);
    expect(project.steps()).toEqual(['design 0', 'implement 1', 'implement 1', 'review 1']);
  },
);
