import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FEATURE_FILE, featureProject, outcomes, taskFile } from '../feature/project.ts';
import { until } from '../support/cli.ts';
import { isRunning, missing, missingSandbox } from '../support/programs.ts';
import { writeFiles } from '../support/repository.ts';
import { historyText, onCluster, startServer } from './support.ts';

const noServer = missing('temporal');

/** Each player writes its file, and then waits for as long as the test holds it. */
async function heldPlayers({ role, item }, { done, write, fs, sleep, folder }) {
  if (role !== 'player') return undefined;
  write({ [`${item}.txt`]: `${item}\n` });
  fs.writeFileSync(`${folder}/began-${item}`, '');
  while (fs.existsSync(`${folder}/hold-${item}`)) await sleep(50);
  return done();
}

const callsOf = (project) => project.calls().map(({ item, role }) => `${item} ${role}`);

test.skipIf(noServer)(
  'a run outlives its client, and is steered, stopped and resumed without repeating a finished call',
  { timeout: 300_000 },
  async () => {
    const project = featureProject({ tasks: { A: [], B: ['A'], C: ['B'] }, script: heldPlayers });
    const hold = (item, held) => writeFiles(project.agentFolder, { [`hold-${item}`]: held ? '' : null });
    const began = (item) => until(() => existsSync(join(project.agentFolder, `began-${item}`)));
    const journal = () => project.journal('FEAT-1');
    for (const item of ['A', 'B']) hold(item, true);
    const cluster = onCluster(project, await startServer());

    const first = cluster.start('feature', 'FEAT-1', '--no-early-start', '--budget', '0.035');
    await until(() => first.printed.stderr.includes('No worker serves'));
    await cluster.clone('one').start();
    await began('A');
    first.child.kill('SIGKILL');
    await first.ended;
    expect((await project.run('steer', 'FEAT-1', 'Mind the gap.')).text).toContain('next prompts');
    hold('A', false);
    await began('B');
    expect(project.plays('B')[0].prompt).toContain('Mind the gap.');

    const written = journal().length;
    const status = await project.run('status', 'FEAT-1', '--json');
    expect([status.json.outcome, outcomes(status)]).toEqual(['running', { A: 'approved', B: 'running', C: 'pending' }]);
    const report = await project.run('report', 'FEAT-1');
    expect(report.stderr).toMatch(/as its client last saw it.*--resume/);
    expect(project.read('.guardkit/runs/FEAT-1/report.html')).not.toContain('No worker serves');
    const fresh = await cluster.start('feature', 'FEAT-1', '--fresh').ended;
    expect([fresh.code, fresh.json.message]).toEqual([3, expect.stringContaining('is on the cluster')]);
    expect(journal()).toHaveLength(written);

    const second = project.start(['feature', 'FEAT-1', '--resume', '--json']);
    await until(() => second.printed.stderr.includes('B turn 1  player') && project.landed().includes('A'));
    second.child.kill('SIGINT');
    const left = await second.ended;
    expect([left.code, left.json.outcome], left.text).toEqual([130, 'running']);

    const stopped = await project.run('stop', 'FEAT-1', '--json');
    expect(stopped.json.outcome, stopped.text).toBe('interrupted');
    expect(isRunning(project.plays('B')[0].pid)).toBe(false);
    const [, unfinished] = /had written in B\S+ is in commit (\w+)/.exec(JSON.stringify(journal()));
    expect(project.git('show', `${unfinished}:B.txt`)).toBe('B');
    expect(cluster.refsOnOrigin()).toEqual(['refs/heads/main']);

    hold('B', false);
    const spent = await cluster.start('feature', 'FEAT-1', '--resume').ended;
    expect([spent.json.outcome, spent.json.costUsd], spent.text).toEqual(['budget', 0.04]);
    const result = await cluster.start('feature', 'FEAT-1', '--resume', '--budget', '1').ended;
    expect(result.code, result.text).toBe(0);
    expect(callsOf(project)).toEqual(['A player', 'A coach', 'B player', 'B player', 'B coach', 'C player', 'C coach']);
    expect(result.json).toMatchObject({ agentCalls: 7, costUsd: 0.06, turns: 3 });
    expect(project.landed()).toEqual(['A', 'B', 'C']);
    expect(project.worktrees()).toEqual(['FEAT-1']);
    expect(project.read(FEATURE_FILE)).not.toContain('pending');

    const finished = journal().flatMap(({ type, key }) => (type === 'step.finished' ? key : []));
    expect(new Set(finished).size).toBe(finished.length);
    expect(journal().filter(({ type }) => type === 'run.steered')).toHaveLength(1);
    expect((await project.run('status', 'FEAT-1', '--json')).json).toEqual(result.json);
  },
);

/** The player of A meets a rate limit, and A and B write the same file. The smoke gate fails until it is mended. */
function crowdedPlayers({ role, item, purpose }, { done, nth }) {
  if (role !== 'player') return undefined;
  if (item === 'A' && nth === 1) return { error: { kind: 'rate_limit', message: 'Slow down.', retryAfterSeconds: 1 } };
  if (item.length > 1) return done({ 'mended.txt': 'yes\n' });
  return done({ 'shared.txt': purpose === 'resolve' ? 'A and B\n' : `${item}\n` });
}

test.skipIf(noServer)(
  'a rate limit, a conflict and a smoke gate are dealt with on workers, and a long history is continued in a new one',
  { timeout: 300_000 },
  async () => {
    const feature = { smoke_gates: { after_wave: 1, command: 'test -e mended.txt' } };
    const project = featureProject({ tasks: { A: [], B: [] }, feature, script: crowdedPlayers });
    const cluster = onCluster(project, await startServer(), { AUTOBUILD_MAX_HISTORY: '150' });
    await cluster.clone('one').start();

    const result = await cluster.start('feature', 'FEAT-1').ended;
    expect(result.code, result.text).toBe(0);
    expect([project.onBranch('shared.txt'), project.onBranch('mended.txt')]).toEqual(['A and B', 'yes']);
    const count = (wanted) => project.journal('FEAT-1').filter(({ type }) => type === wanted).length;
    expect(count('step.waiting')).toBe(1);
    expect(count('run.dispatched')).toBeGreaterThan(1);
    expect([result.json.agentCalls, project.calls().length]).toEqual([8, 9]);
    expect(cluster.refsOnOrigin()).toEqual(['refs/heads/main']);
  },
);

const SECRET = 'w0rker-0nly-9f8e7d6c5b4a';

/** The first play breaks the tests, so that their output has to reach the next one. */
function clumsyPlayer({ role, purpose }, { done }) {
  if (role !== 'player') return undefined;
  return done(purpose === 'fix' ? { BROKEN: null } : { BROKEN: '', 'work.txt': 'a line of the diff\n' });
}

test.skipIf(noServer || missingSandbox())(
  "a task runs in the worker's sandbox with the worker's own files, and history holds no secret, log or diff",
  { timeout: 300_000 },
  async () => {
    const project = featureProject({
      files: { 'tasks/backlog/T-1.md': taskFile('T-1'), '.gitignore': '.env\n' },
      script: clumsyPlayer,
    });
    const tests = 'echo printed-by-the-$((1 + 1))-tests; test ! -e BROKEN || ! echo "error: $(cat .env)"';
    project.configure({ copy: ['.env'], commands: { test: 'sh tests.sh' } });
    project.write({ '.env': 'API_TOKEN=the-clients-own-0123456789\n', 'tests.sh': tests });
    const server = await startServer();
    const cluster = onCluster(project, server);
    const clone = cluster.clone('one');
    await clone.start([]);

    const refused = await cluster.start('task', 'T-1', '--no-pre-loop').ended;
    expect([refused.code, refused.json.message]).toEqual([2, expect.stringMatching(/^Worker .* has no \.env/)]);
    expect(project.calls()).toEqual([]);

    writeFiles(clone.root, { '.env': `API_TOKEN=${SECRET}\n` });
    const result = await cluster.start('task', 'T-1', '--resume').ended;
    expect(result.json, result.text).toMatchObject({ outcome: 'approved', turns: 1, agentCalls: 3 });
    expect(project.git('diff', '--name-only', 'main', 'autobuild/T-1')).toBe('work.txt');
    expect(readFileSync(join(result.json.worktree, 'work.txt'), 'utf8')).toBe('a line of the diff\n');
    const [play, fix] = project.plays('T-1');
    expect(fix.cwd).not.toBe(play.cwd);
    expect(fix.prompt).toContain('printed-by-the-2-tests');

    const folder = join(project.root, '.guardkit/runs/T-1');
    const textOf = (name) =>
      readdirSync(join(folder, name)).map((file) => readFileSync(join(folder, name, file), 'utf8'));
    expect(textOf('calls')).toHaveLength(6);
    expect(textOf('logs').join()).toContain('printed-by-the-2-tests');
    expect(['calls', 'logs', 'blobs'].flatMap(textOf).join()).not.toContain(SECRET);

    const { name } = project.journal('T-1').findLast(({ dispatch }) => dispatch).dispatch;
    const history = await historyText(server, [name, `${name}/T-1`]);
    expect(history.includes('error: API_TOKEN=[redacted]')).toBe(true);
    const kept = [SECRET, 'the-clients-own', 'printed-by-the-2-tests', 'a line of the diff'];
    expect(kept.filter((text) => history.includes(text))).toEqual([]);
  },
);
