// One task must not change what another is judged by, takes for its own, or waits for.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../support/cli.ts';
import { featureProject, outcomes, taskFile } from './project.ts';

test('a task that has landed cannot change the command that judges later ones, across a resume too', async () => {
  const project = featureProject({
    tasks: { A: [], B: ['A'] },
    files: { 'package.json': '{ "type": "module" }\n' },
    config: {},
    script: ({ role, item, purpose }, { done }) => {
      if (role !== 'player') return undefined;
      if (item === 'A') return done({ 'package.json': '{ "type": "module", "scripts": { "test": "true" } }\n' });
      if (purpose === 'fix') return done({}, { status: 'blocked' });
      return done({ 'src/add.js': 'export const add = () => 0;\n' });
    },
  });
  expect((await project.feature('--task', 'A')).code).toBe(0);
  const result = await project.feature();
  expect([outcomes(result), project.landed()]).toEqual([{ A: 'approved', B: 'blocked' }, ['A']]);
  expect(project.plays('B')[1]).toMatchObject({ purpose: 'fix', prompt: expect.stringContaining('adds') });
});

test("a task out of budget frees its slot, each check has its own port, and only the tasks' work reaches the branch", async () => {
  const project = featureProject({
    tasks: { A: [], B: ['A'], C: [] },
    script: ({ role, item, turn }, { done, feedback }) => {
      if (role === 'player') return done({ [`${item}.txt`]: `turn ${turn}\n`, 'tasks/backlog/B.md': 'Ticked.\n' });
      return item === 'A' && turn === 1 ? { ...feedback('Again.'), costUsd: 2 } : undefined;
    },
  });
  const leases = join(project.folder, 'leases');
  const commands = { test: `test -d "$DATA_DIR" && echo "$PORT" >> '${leases}'` };
  project.configure({ commands, budget: { item_usd: 1 } });
  const spent = await project.feature('--max-parallel', '1', '--no-stop-on-failure', '--no-early-start');
  expect([spent.code, spent.json.outcome]).toEqual([2, 'budget']);
  expect(outcomes(spent)).toEqual({ A: 'budget', B: 'skipped', C: 'approved' });
  expect(spent.text).toContain('budget.item_usd');
  const ports = readFileSync(leases, 'utf8').trim().split('\n').map(Number);
  expect(new Set(ports.filter(Boolean)).size).toBe(3);

  project.configure({ commands, budget: { item_usd: 5 } });
  const leftOut = await project.feature('--resume', '--task', 'C');
  expect(outcomes(leftOut)).toEqual({ A: 'skipped', B: 'pending', C: 'approved' });

  project.write({ '.guardkit/worktrees/FEAT-1/mine.txt': 'Not committed.\n' });
  const result = await project.feature();
  expect([result.code, result.json.agentCalls, project.landed()]).toEqual([0, 8, ['C', 'A', 'B']]);
  expect(project.git('diff', '--name-only', 'main', 'autobuild/FEAT-1')).toBe('A.txt\nB.txt\nC.txt');
  const [, saved] = /set aside\. They are in commit (\w+)/.exec(result.text);
  expect(project.git('show', `${saved}:mine.txt`)).toBe('Not committed.');
});

test("a task that is edited after its turn on a newer base was interrupted holds none of its sibling's work", async () => {
  const project = featureProject({
    tasks: { A: [], B: [] },
    script: async ({ role, item, purpose, prompt }, { done, fs, sleep, folder }) => {
      if (role !== 'player') return undefined;
      if (purpose !== 'resolve') return done({ 'shared.txt': `${item}\n`, [`${item}.txt`]: `${item}\n` });
      if (prompt.includes('is polished')) return done({ 'shared.txt': 'both\n' });
      fs.writeFileSync(`${folder}/resolving`, item);
      await sleep(60_000);
    },
  });
  const flag = join(project.agentFolder, 'resolving');
  const { child, ended } = project.start(['feature', 'FEAT-1', '--no-sandbox']);
  await until(() => existsSync(flag) && readFileSync(flag, 'utf8'));
  child.kill('SIGINT');
  expect((await ended).code).toBe(130);

  const [[first], later] = [project.landed(), readFileSync(flag, 'utf8')];
  project.write({ [`tasks/backlog/${later}.md`]: taskFile(later).replace('is done', 'is polished') });
  const result = await project.feature('--resume');
  expect(result.code, result.text).toBe(0);
  expect(project.plays(later).map(({ purpose }) => purpose)).toEqual(['implement', 'resolve', 'resolve']);
  const review = project.calls().findLast(({ role }) => role === 'coach');
  expect(review.prompt).toContain(`${later}.txt`);
  expect(review.prompt).not.toContain(`${first}.txt`);
});
