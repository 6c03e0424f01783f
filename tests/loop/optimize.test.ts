import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { killUntilDone, repeatedCalls } from '../support/kills.ts';
import { missing, missingSandbox } from '../support/programs.ts';
import { inTerminal } from '../support/terminal.ts';
import { BY_COST, loopArgs, loopProject, MEASURED, statuses, work } from './project.ts';

const UNUSED = 'export const unused = 1;\n';
const costing = (cost, extra = UNUSED) => ({ 'src/work.js': work(cost, extra) });

test('keeps only real gains, across kills, and logs what it tried', async () => {
  const broken = costing(1, 'throw new Error();\n');
  const turns = {
    'cache | <b>it</b>': costing(80),
    'break a test': { 'src/work.js': work(10).replace('* 2', '* 3') },
    'edit the benchmark': { ...costing(70), 'bench.sh': '#!/bin/sh\necho cost 1\n' },
    crash: broken,
    'crash, then mend': [broken, costing(60)],
    'go slower': costing(90),
    'delete dead code': costing(60, ''),
    'anger the coach': [costing(30, ''), costing(20, '')],
  };
  const project = loopProject(MEASURED, Object.values(turns), { review: { 8: ['It leaks.', 'It still leaks.'] } });
  const args = loopArgs('optimize', Object.keys(turns), ...BY_COST);
  const result = await killUntilDone(project, args, (kills) => ({ at: kills < 2 ? 14 : 10_000 }));
  const { id, branch, worktree, commit } = result.json;

  expect(result).toMatchObject({ code: 0, kills: 2, json: { outcome: 'done', turns: 8 } });
  expect(result.json.items.map(({ status, metric }) => `${status} ${metric}`)).toEqual([
    ...['keep 80', 'discard 10', 'discard null', 'crash null'],
    ...['keep 60', 'discard 90', 'keep 60', 'discard 20'],
  ]);
  expect(project.subjects(branch)).toEqual([
    'perf(src): cache | <b>it</b>',
    'perf(src): crash, then mend',
    'perf(src): delete dead code',
  ]);
  expect(project.git('-C', worktree, 'rev-parse', 'HEAD')).toBe(commit);
  expect(project.git('-C', worktree, 'status', '--porcelain')).toBe('');
  expect(project.branches('autobuild')).toEqual([branch]);
  for (const item of result.json.items) expect(project.git('for-each-ref', '--contains', item.commit)).not.toBe('');

  expect(repeatedCalls(project.journal(id))).toEqual([]);
  expect(project.asked('coach').map(({ turn }) => turn)).toEqual([1, 5, 7, 8, 8]);
  const [, retry] = project.asked('player').filter(({ turn }) => turn === 5);
  expect(retry.purpose).toBe('fix');
  for (const heard of ['Remove it.', 'work.js is broken', 'Learned in 1.', 'break a test: discard'])
    expect(retry.prompt).toContain(heard);
  expect(project.asked('planner').map(({ prompt }) => prompt)).toEqual([expect.stringContaining('go slower: discard')]);

  const read = (name) => project.read(join('.guardkit/runs', id, name));
  const summary = 'Mode: optimize  |  Iterations: 8  |  Best metric: 60  |  Kept: 3  |  Discarded: 4  |  Crashed: 1';
  expect(result.stderr).toContain(summary);
  expect(result.stderr).toContain('Total gain, measured afresh: 100 → 60, +40.0% (exact)');
  expect(read('loop-log.md')).toContain('| 80 | +20.0% | pass | keep | cache \\| \\<b\\>it\\</b\\> — minor: A name');
  expect(read('notes.md')).toContain('Learned in 3.');
  expect(read('iterations/4/run.log')).toContain('work.js is broken');
  expect(read('iterations/3/run.log')).toContain('bench.sh');

  const calls = project.calls().length;
  expect((await project.run(...args, '--resume')).json).toEqual(result.json);
  expect(project.calls()).toHaveLength(calls);
});

test.skipIf(missingSandbox())('plans by itself, compares a noisy metric in pairs and stops at its target', async () => {
  const noisy = `${MEASURED['bench.sh']} echo "noisy $(sed -n 's/.*cost = \\(.*\\);/\\1/p' src/work.js).$(od -An -N2 -tu2 /dev/urandom | tr -d ' ')"\n`;
  const plan = { signal: './bench.sh', metric: 'noisy (\\S+)', scope: ['src/work.js'], experiments: ['a', 'b', 'c'] };
  const project = loopProject({ ...MEASURED, 'bench.sh': noisy }, [costing(120), costing(50)], { survey: plan });
  const result = await project.run('loop', 'optimize', 'slow', '--target', '51', '--max-pairs', '7', '--yes', '--json');

  expect(statuses(result)).toEqual(['discard', 'keep']);
  expect(project.subjects(result.json.branch)).toEqual(['perf(work): b']);
  expect(result.stderr).toMatch(/varying by about/);
  expect(result.stderr).toMatch(/Total gain.*95% interval \+\d.*7 pairs/);
});

test('pays nobody for an unconfirmed plan or a useless signal, and keeps unreviewed work off the branch', async () => {
  const project = loopProject(MEASURED, [costing(80)]);
  const args = loopArgs('optimize', ['cache it'], ...BY_COST, '--max-iterations', '1');

  const unconfirmed = await project.run(...args.filter((arg) => arg !== '--yes'));
  expect(unconfirmed).toMatchObject({ code: 3, json: { message: expect.stringContaining('--yes') } });
  expect(unconfirmed.stderr).toMatch(/1\. cache it\nModels: +player: command/);
  const mute = await project.run(...args, '--metric', 'took (\\d+)');
  expect(mute).toMatchObject({ code: 2, json: { message: expect.stringContaining('printed no number') } });
  expect(project.calls()).toEqual([]);

  const poor = await project.run(...args, '--budget', '0.01');
  expect(poor.json.outcome).toBe('budget');
  expect(project.git('rev-parse', poor.json.branch)).toBe(project.git('rev-parse', 'main'));
  const resumed = await project.run(...args, '--budget', '1', '--resume');
  expect(resumed).toMatchObject({ code: 0, json: { agentCalls: 2, items: [{ status: 'keep', metric: 80 }] } });
  expect(existsSync(`${resumed.json.worktree}-trial`)).toBe(false);
});

test('measures the total gain when the budget ends it, with a signal that is named by its full path', async () => {
  const bench = '#!/bin/sh\ncat "$(dirname "$0")/src/cost"\n';
  const project = loopProject({ 'bench.sh': bench, 'src/cost': '9' }, [{ 'src/cost': '6' }], {}, {});
  const signal = ['--signal', join(project.root, 'bench.sh'), '--metric', '(\\d+)'];
  const result = await project.run(...loopArgs('optimize', ['one', 'two'], ...signal, '--budget', '0.02'));

  expect(result.json).toMatchObject({ outcome: 'budget', items: [{ status: 'keep', metric: 6 }] });
  expect(result.stderr).toContain('Total gain, measured afresh: 9 → 6');
});

test.skipIf(missing('tmux', '-V'))('at a terminal, no player starts until the plan is accepted', async () => {
  const project = loopProject({ 'README.md': 'Costs', 'src/cost': '9' }, [{ 'src/cost': '6' }], {}, {});
  const args = loopArgs('optimize', ['lower it'], '--signal', 'cat src/cost', '--metric', '(\\d+)', '--target', '6');
  const asking = args.filter((arg) => arg !== '--yes' && arg !== '--json');

  const first = inTerminal(project, asking);
  await first.sees(/1\. lower it.*Models:.*Time:.*Start this loop\?/s);
  first.type('n');
  await first.sees(/turned down.*exit 2/s);
  expect(project.calls()).toEqual([]);

  const second = inTerminal(project, [...asking, '--resume']);
  await second.sees(/Start this loop\?/);
  second.type('y');
  await second.sees(/Kept: 1.*exit 0/s);
});
