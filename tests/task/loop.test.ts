import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCli } from '../support/cli.ts';
import { temporaryFolder } from '../support/repository.ts';
import { TASK, TASK_FILE, taskProject } from './fixture.ts';

test('an honest player is approved in two calls, and the branch holds one commit of work', async () => {
  const project = taskProject({ files: { 'CLAUDE.md': 'Prefer small functions.\n' } });
  const { code, json, stderr } = await project.task('--model', 'tiny');

  expect(code).toBe(0);
  expect(json).toMatchObject({
    id: 'TASK-001',
    kind: 'task',
    outcome: 'approved',
    branch: 'autobuild/TASK-001',
    commit: project.git('rev-parse', 'autobuild/TASK-001'),
    worktree: project.worktree,
    turns: 1,
    agentCalls: 2,
    costUsd: 0.02,
    items: [{ id: 'TASK-001', outcome: 'approved', turns: 1 }],
  });
  expect(project.git('log', '--format=%s', 'main..autobuild/TASK-001')).toBe('Double a number');
  expect(project.changed()).toEqual(['src/double.js', 'test/double.test.js']);
  expect(stderr).toMatch(/budget: \$25\.00[\s\S]*AC-1[\s\S]*autobuild complete TASK-001/);
  expect((await project.run('status', 'TASK-001', '--json')).json).toEqual(json);
  expect((await project.run('status', '--json')).json).toEqual({ runs: [json] });

  const [player, coach] = project.calls();
  expect(player).toMatchObject({ role: 'player', model: 'tiny', cwd: project.worktree, questions: [], dimensions: [] });
  expect(coach).toMatchObject({ role: 'coach', model: 'tiny', criteria: [{ id: 'AC-1' }, { id: 'AC-2' }] });
  expect(coach.cwd.startsWith(project.root)).toBe(false);
  for (const { prompt } of [player, coach]) expect(prompt).toContain('Prefer small functions.');
  expect(coach.prompt).toContain('+  return n * 2;');
  expect(coach.prompt).not.toContain('All done.');
  expect(player.prompt.length + coach.prompt.length).toBeLessThan(12_000);

  const saved = readdirSync(join(project.root, '.guardkit/runs/TASK-001/calls'));
  expect(saved.filter((name) => name.endsWith('.prompt.md'))).toHaveLength(2);
  const taskFile = project.read(TASK_FILE);
  expect(taskFile).toMatch(/autobuild_state:[\s\S]*decision: approve/);
  expect(taskFile.replace(/^autobuild_state:\n(?: .*\n)*/m, '')).toBe(TASK);
});

test('a false done is fixed inside the turn, and the next turn starts from the feedback and the notes', async () => {
  const project = taskProject({
    script: ({ role, purpose, turn }, { done, feedback, data }) => {
      if (role === 'coach') return turn === 1 ? feedback('Name the parameter better.') : undefined;
      return purpose === 'implement' && turn === 1
        ? done(data.bad, { notes: 'Tests use node:test.' })
        : done(data.good);
    },
  });
  const { json } = await project.task();

  expect(json).toMatchObject({ outcome: 'approved', turns: 2, agentCalls: 5 });
  expect(project.steps()).toEqual(['implement 1', 'fix 1', 'review 1', 'implement 2', 'review 2']);
  const [, fix, , second] = project.calls();
  expect(fix.prompt).toMatch(/doubles[\s\S]*Add `double`|Add `double`[\s\S]*test\/double\.test\.js/);
  expect(second.prompt).toContain('Name the parameter better.');
  expect(second.prompt).toContain('Tests use node:test.');
  expect(project.git('rev-list', '--count', 'main..autobuild/TASK-001')).toBe('1');
});

test('a player that changes nothing is never reviewed, stalls, and leaves a report', async () => {
  const project = taskProject({
    script: () => undefined,
    files: { [TASK_FILE]: TASK.replace('chore', 'chore\nimplementation_mode: direct') },
  });
  const { code, json } = await project.task();

  expect([code, json.outcome, json.turns]).toEqual([2, 'stalled', 3]);
  expect(project.steps()).toEqual(['implement 1', 'implement 2', 'implement 3']);
  expect(project.read('.guardkit/runs/TASK-001/report.md')).toMatch(
    /What blocks it[\s\S]*What was tried[\s\S]*What to try next/,
  );
});

test('failing tests are not approved in any mode, whatever the coach would say', async () => {
  const project = taskProject({
    script: ({ role }, { done, data }) => (role === 'player' ? done(data.bad) : undefined),
  });
  for (const mode of ['tdd', 'standard', 'bdd']) {
    const { code, json } = await project.task('--mode', mode, '--max-turns', '1', '--fresh');
    expect([code, json.outcome]).toEqual([2, 'max_turns']);
  }
  expect(project.steps().slice(0, 5)).toEqual(['implement 1', 'fix 1', 'fix 1', 'fix 1', 'implement 1']);
});

test('a coach that rambles, breaks off or cites what does not exist is asked again, and costs no turn', async () => {
  const project = taskProject({
    files: { empty: '' },
    script: ({ role, criteria }, { done, approve, data, nth }) => {
      if (role === 'player') return done(data.good);
      if (nth === 1) return { output: 'Looks good to me!' };
      if (nth === 2) process.exit(1);
      const cite = (kind, ...refs) =>
        approve({
          criteria: criteria.map(({ id }) => ({ id, met: true, evidence: refs.map((ref) => ({ kind, ref })) })),
        });
      return nth === 3
        ? cite('file', 'src/double.js:400', 'src:1', 'empty:1')
        : nth === 4
          ? cite('test', 'triples')
          : cite('test', 'doubles');
    },
  });
  const first = await project.task();
  expect([first.code, first.json.outcome]).toEqual([2, 'error']);
  expect(project.steps()).toEqual(['implement 1', 'review 1', 'review 1', 'review 1']);

  const second = await project.task('--resume');
  expect(second.json).toMatchObject({ outcome: 'approved', turns: 1, agentCalls: 6 });
  expect(project.calls().at(-1).prompt).toMatch(/could not be used[\s\S]*triples/);
});

test('a usage limit is waited out visibly, and output that only mentions one is not', async () => {
  const project = taskProject({
    script: ({ role }, { done, data, nth }) => {
      if (role === 'coach') return undefined;
      if (nth === 1) return { error: { kind: 'rate_limit', message: 'Limit reached', retryAfterSeconds: 1 } };
      return done(data.good, { summary: 'Handles 429 and the rate limit.' });
    },
  });
  const { json, stderr } = await project.task();
  expect(json).toMatchObject({ outcome: 'approved', turns: 1, agentCalls: 2 });
  expect(stderr.match(/waiting 1\.0s/g)).toHaveLength(1);
});

test('bad credentials end the run with exit 1 and are not replayed', async () => {
  const project = taskProject({
    script: ({ role }, { done, data, nth }) => {
      if (role === 'player')
        return nth === 1 ? { error: { kind: 'auth', message: 'Please log in.' } } : done(data.good);
    },
  });
  const refused = await project.task();
  expect([refused.code, refused.json.outcome, refused.json.turns]).toEqual([1, 'error', 0]);
  expect(refused.json.message).toContain('Please log in.');
  expect((await project.task('--resume')).json.outcome).toBe('approved');
});

test('a blocked player ends the run with its alternatives and its work', async () => {
  const project = taskProject({
    script: (_, { done, data }) =>
      done(data.bad, { status: 'blocked', summary: 'The criteria contradict.', alternatives: ['Drop AC-2.'] }),
  });
  const { code, json, stderr } = await project.task();
  expect([code, json.outcome, json.agentCalls]).toEqual([2, 'blocked', 1]);
  expect(stderr).toContain('Drop AC-2.');
  expect(project.changed()).toContain('src/double.js');
});

test('a budget stops the run, and a larger one goes on without repeating a call', async () => {
  const project = taskProject();
  const stopped = await project.task('--budget', '0.01');
  expect([stopped.code, stopped.json.outcome, stopped.json.agentCalls]).toEqual([2, 'budget', 1]);
  expect((await project.task('--resume')).json.outcome).toBe('budget');
  expect((await project.task('--resume', '--budget', '1')).json).toMatchObject({
    outcome: 'approved',
    agentCalls: 2,
    costUsd: 0.02,
  });
});

test('an agent that reports no cost is budgeted in calls, and its cost is not shown as 0', async () => {
  const project = taskProject({ script: () => ({ output: { status: 'done', summary: 'Done.' } }) });
  const { json, stderr } = await project.task('--budget', '0.5');
  expect(json).toMatchObject({ outcome: 'budget', agentCalls: 2, costUsd: null });
  expect(stderr).toContain('cost unknown');
});

test('ablation takes one turn and shows what the gates would have said', async () => {
  const project = taskProject({ script: (_, { done, data }) => done(data.bad) });
  const { code, json, stderr } = await project.task('--ablation');
  expect([code, json.outcome]).toEqual([0, 'unverified']);
  expect(project.steps()).toEqual(['implement 1']);
  expect(stderr).toMatch(/ABLATION[\s\S]*What the gates would have said[\s\S]*doubles/);
});

test('a sentence is a task, with no design phase', async () => {
  const project = taskProject();
  const { json, stderr } = await project.run(
    'task',
    'Add a function that doubles',
    '--json',
    '--no-sandbox',
    '--type',
    'chore',
  );
  expect(json.outcome).toBe('approved');
  expect(stderr).toContain(`Starting ${json.id}`);
  expect(project.steps()).toEqual(['implement 1', 'review 1']);
});

test('what is wrong with a command is said before any agent is called', async () => {
  const project = taskProject();
  const results = await Promise.all([
    project.run('task', 'TASK-404', '--json'),
    project.run('status', 'TASK-404', '--json'),
    project.task('--sdk-timeout', '59'),
    project.task('--resume', '--fresh'),
    project.task('--type', 'featur', '--dry-run'),
    project.task('--base', 'nowhere'),
  ]);
  expect(results.map(({ code }) => code)).toEqual([1, 1, 3, 3, 3, 3]);
  for (const { json } of results) expect(json).toEqual({ outcome: 'error', message: expect.any(String) });
  expect(project.calls()).toEqual([]);
});

test('a dry run prints the task as understood and changes nothing', async () => {
  const project = taskProject();
  const { json } = await project.task('--dry-run');
  expect(json).toEqual({
    id: 'TASK-001',
    title: 'Double a number',
    file: TASK_FILE,
    taskType: 'chore',
    criteria: [
      { id: 'AC-1', text: 'It doubles' },
      { id: 'AC-2', text: 'It is tested' },
    ],
  });
  expect(existsSync(join(project.root, '.guardkit'))).toBe(false);
});

test('doctor reports on agents and commands, and fails on one that is missing', async () => {
  const project = taskProject({ config: { commands: { test: 'no-such-runner --all' } } });
  const { code, json } = await project.run('doctor', '--json', '--no-sandbox');
  const statuses = Object.fromEntries(json.checks.map(({ name, status }) => [name, status]));
  expect(code).toBe(1);
  expect(statuses).toMatchObject({ git: 'pass', player: 'pass', coach: 'pass', test: 'fail' });
});

test('the demo catches a false done, gives feedback and approves', async () => {
  const folder = temporaryFolder();
  const { code, stdout } = await startCli(folder, folder, ['demo'], { TMPDIR: folder }).ended;
  expect(stdout).toMatch(/SCRIPTED[\s\S]*all tests pass[\s\S]*gate failed[\s\S]*feedback[\s\S]*TASK-DEMO-001 approved/);
  expect(code).toBe(0);
});
