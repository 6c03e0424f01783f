import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { featureProject, outcomes } from '../feature/project.ts';
import { until } from '../support/cli.ts';
import { isRunning, missing } from '../support/programs.ts';
import { writeFiles } from '../support/repository.ts';
import { onCluster, startServer } from './support.ts';

const tasks = { A: [], B: ['A'], C: ['B'], D: ['A'] };

/** With `data.held`, the first player of A, B and C each writes something wrong, and waits for the test. */
async function script({ role, item }, { done, write, fs, sleep, data, nth, folder }) {
  if (role !== 'player') return undefined;
  if (data.held && nth === 1 && item !== 'D') {
    if (item !== 'C') write({ [`stale-${item}.txt`]: 'from an attempt that was given up on\n' });
    fs.writeFileSync(`${folder}/holding-${item}`, '');
    while (!fs.existsSync(`${folder}/release-${item}`)) await sleep(50);
  }
  return done({ [`${item}.txt`]: `${item}\n` });
}

test.skipIf(missing('temporal'))(
  'a feature gets the tree of a local run, while a worker is killed, another is paused and the server restarts',
  { timeout: 300_000 },
  async () => {
    const local = featureProject({ tasks, script });
    const project = featureProject({ tasks, script, data: { held: true } });
    const [server, expected] = await Promise.all([startServer(), local.feature()]);
    const cluster = onCluster(project, server, { AUTOBUILD_WORKER_TIMEOUT: '4' });
    const clones = [cluster.clone('one'), cluster.clone('two')];
    const workers = await Promise.all(clones.map((clone) => clone.start()));
    const release = (item) => writeFiles(project.agentFolder, { [`release-${item}`]: '' });
    const holderOf = async (item) => {
      await until(() => existsSync(join(project.agentFolder, `holding-${item}`)));
      await until(() =>
        project.journal('FEAT-1').some((entry) => entry.type === 'agent.started' && entry.item === item),
      );
      return clones.findIndex(({ root }) => project.plays(item)[0].cwd.startsWith(root));
    };
    const client = cluster.start('feature', 'FEAT-1');

    const killed = await holderOf('A');
    workers[killed].child.kill('SIGKILL');
    await workers[killed].ended;
    workers[killed] = await clones[killed].start();
    const [, rescued] = /What it held is in commit (\w+)/.exec(workers[killed].printed.stdout);
    expect(clones[killed].git('show', `${rescued}:stale-A.txt`)).toContain('given up on');
    expect(isRunning(project.plays('A')[0].pid)).toBe(false);

    const paused = await holderOf('B');
    workers[paused].child.kill('SIGSTOP');
    release('B');
    await until(() => project.plays('B').length > 1);
    workers[paused].child.kill('SIGCONT');

    await holderOf('C');
    await server.kill();
    release('C');
    await server.start();

    const result = await client.ended;
    expect(result.code, result.text).toBe(0);
    expect(outcomes(result)).toEqual(outcomes(expected));
    expect(result.json.turns).toBe(expected.json.turns);
    const changes = ({ git }) => git('diff-tree', '-r', 'main', 'autobuild/FEAT-1');
    expect(changes(project)).toBe(changes(local));
    expect(project.landed().sort()).toEqual(['A', 'B', 'C', 'D']);
    expect(project.git('rev-parse', 'autobuild/FEAT-1')).toBe(result.json.commit);
    expect(readdirSync(result.json.worktree)).toContain('C.txt');
    expect(result.text).toContain('The worker on A/turn-1/play/1 stopped answering');
    expect(result.json.agentCalls).toBeGreaterThanOrEqual(expected.json.agentCalls + 2);

    for (const { child } of workers) child.kill('SIGTERM');
    for (const { ended } of workers) expect((await ended).code).toBe(0);
    expect(cluster.refsOnOrigin()).toEqual(['refs/heads/main']);
    for (const { git } of clones) {
      expect(git('worktree', 'list').split('\n')).toHaveLength(1);
      expect(git('for-each-ref', 'refs/heads/autobuild', 'refs/autobuild/FEAT-1-*/*')).toBe('');
    }
  },
);
