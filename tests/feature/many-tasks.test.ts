import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { nodeTest } from '../support/cli.ts';
import { commitFiles } from '../support/repository.ts';
import { FEATURE_FILE, featureProject, outcomes } from './project.ts';

test('a dependent sees its dependency, moves onto its revision, and the branch holds only the work', async () => {
  const project = featureProject({
    tasks: { A: [], B: ['A'], OLD: { status: 'completed' } },
    script: async ({ role, item, turn }, { done, feedback, fs, sleep, folder }) => {
      if (role === 'player' && item === 'A')
        return done({ 'a.txt': `version ${turn}\n` }, { notes: ['A keeps a.txt'] });
      if (role === 'player') {
        const seen = fs.readFileSync('a.txt', 'utf8');
        fs.writeFileSync(`${folder}/b-began`, '');
        return done({ 'b.txt': seen });
      }
      // This review ends only if B starts while it runs.
      while (item === 'A' && !fs.existsSync(`${folder}/b-began`)) await sleep(20);
      return item === 'A' && turn === 1 ? feedback('Again.') : undefined;
    },
  });
  const mine = join(project.folder, 'mine');
  project.git('worktree', 'add', '-q', '-b', 'autobuild/A', mine);
  const result = await project.feature();

  expect(result.code, result.text).toBe(0);
  expect(result.json).toMatchObject({ kind: 'feature', outcome: 'approved', turns: 3, agentCalls: 6 });
  expect(result.json.commit).toBe(project.git('rev-parse', 'autobuild/FEAT-1'));
  expect((await project.run('status', 'FEAT-1', '--json')).json).toEqual(result.json);
  expect(project.landed()).toEqual(['A', 'B']);
  expect([project.onBranch('a.txt'), project.onBranch('b.txt')]).toEqual(['version 2', 'version 1']);
  expect(project.git('diff', '--name-only', 'main', 'autobuild/FEAT-1')).toBe('a.txt\nb.txt');
  expect(project.read('.guardkit/worktrees/FEAT-1/b.txt')).toBe('version 1\n');
  expect(project.plays('B')[0].prompt).toContain('A keeps a.txt');
  expect(project.plays('OLD')).toEqual([]);

  expect(project.worktrees()).toEqual(['FEAT-1']);
  expect(project.git('branch', '--format=%(refname:short)')).toBe('autobuild/A\nautobuild/FEAT-1\nmain');
  expect(project.git('rev-parse', 'autobuild/A')).toBe(project.git('rev-parse', 'main'));
  expect(project.git('worktree', 'list')).toContain(mine);
  expect(project.read(FEATURE_FILE)).toMatch(/^# A comment of the user's\n/);
  expect(parse(project.read(FEATURE_FILE))).toMatchObject({
    status: 'completed',
    owner: 'us',
    tasks: [{ status: 'completed', turns_completed: 2 }, { status: 'completed' }, { status: 'completed' }],
  });

  const again = await project.feature('--fresh');
  expect(outcomes(again)).toMatchObject({ A: 'approved', B: 'approved' });
  expect([project.plays('B').length, project.plays('OLD').length]).toEqual([2, 0]);
  expect(project.landed()).toEqual(['A', 'B']);
  expect(project.git('for-each-ref', '--contains', result.json.commit)).not.toBe('');
});

test('two tasks edit one line: the later one resolves it, leaves no marker, and is reviewed again', async () => {
  const project = featureProject({
    tasks: { A: [], B: [], TWIN: [] },
    files: { 'list.txt': 'start\n', '.gitattributes': 'list.txt merge=union\n' },
    script: async ({ role, item, purpose }, { done, fs, sleep, folder }) => {
      // TWIN makes the very change that A makes. A lands first, then TWIN, then B.
      const after = { TWIN: 'A', B: 'TWIN' }[item];
      const journal = `${folder}/../project/.guardkit/runs/FEAT-1/journal.jsonl`;
      while (role === 'coach' && after && !fs.readFileSync(journal, 'utf8').includes(`"item.landed","item":"${after}"`))
        await sleep(20);
      if (role === 'coach') return undefined;
      if (purpose === 'implement') return done({ 'list.txt': item === 'B' ? 'B\n' : 'A\n' });
      const conflicted = /^<{7} .*\nA\n[\s\S]*\nB\n>{7} /.test(fs.readFileSync('list.txt', 'utf8'));
      return purpose === 'fix' && conflicted ? done({ 'list.txt': 'A\nB\n' }) : done();
    },
  });
  const result = await project.feature('--max-turns', '1');
  expect(result.code, result.text).toBe(0);
  expect(project.landed()).toEqual(['A', 'TWIN', 'B']);
  expect(project.onBranch('list.txt')).toBe('A\nB');
  const ofB = project.calls().filter(({ item }) => item === 'B');
  expect(ofB.map(({ purpose }) => purpose)).toEqual(['implement', 'review', 'resolve', 'fix', 'review']);
  expect(ofB[2].prompt).toContain('list.txt');
  expect(project.plays('TWIN')).toHaveLength(1);
});

test('two tasks merge cleanly and break each other: the second lands only once it is mended', async () => {
  const project = featureProject({
    tasks: { A: [], B: [] },
    realTests: true,
    files: { 'src/rate.js': 'export const rate = 1;\n' },
    data: { old: nodeTest('rate', 'rate', 'assert.equal(subject.rate, 1)') },
    script: async ({ role, item, purpose }, { done, data, fs, sleep, folder }) => {
      const journal = `${folder}/../project/.guardkit/runs/FEAT-1/journal.jsonl`;
      while (role === 'coach' && item === 'B' && !fs.readFileSync(journal, 'utf8').includes('item.landed'))
        await sleep(20);
      if (role === 'coach') return undefined;
      if (item === 'A') return done({ 'src/rate.js': 'export const rate = 2;\n' });
      return done({ 'test/rate.test.js': purpose === 'fix' ? data.old.replace('rate, 1', 'rate, 2') : data.old });
    },
  });
  const result = await project.feature();
  expect(result.code, result.text).toBe(0);
  expect(project.landed()).toEqual(['A', 'B']);
  expect(project.plays('B')[1].prompt).toMatch(/rate\.test\.js[\s\S]*combined with other work/);
  expect(project.onBranch('test/rate.test.js')).toContain('rate, 2');
});

test('a failed smoke gate adds a task that later waves wait for, and it never tries a server that is not its own', async () => {
  let visits = 0;
  const stranger = createServer((_request, response) => response.end(String(++visits)));
  await new Promise((resolve) => stranger.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void stranger.close());
  const { port } = stranger.address();
  const command = `test -n "$PORT" -a "$PORT" != ${port} -a -d "$DATA_DIR" && cat wired.txt`;
  const project = featureProject({
    tasks: { A: [], B: ['A'] },
    feature: { smoke_gates: { after_wave: 1, command } },
    script: ({ role, item, purpose }, { done }) => {
      if (role === 'player') return done({ [purpose === 'fix' ? 'wired.txt' : `${item}.txt`]: 'x\n' });
    },
  });
  const result = await project.start(['feature', 'FEAT-1', '--no-sandbox', '--json'], { env: { PORT: String(port) } })
    .ended;
  expect(result.code, result.text).toBe(0);
  expect(project.landed()).toEqual(['A', 'FEAT-1-SMOKE-1', 'B']);
  const [first, second] = project.plays('FEAT-1-SMOKE-1');
  expect(first.prompt).toContain('No such file');
  expect(second.prompt).toContain('Failed: smoke');
  expect(visits).toBe(0);
});

test('a corrective task has three turns, and goes when the person mends the branch by hand', async () => {
  const project = featureProject({
    tasks: { A: [] },
    feature: { smoke_gates: { after_wave: 'all', command: 'test -e FEAT-1-SMOKE-1.txt' } },
    script: ({ role, item, turn }, { done, feedback }) => {
      if (role === 'player') return done({ [`${item}.txt`]: `${turn}\n` });
      return item === 'A' ? undefined : feedback(`Not like this (${'abc'[turn - 1]}).`);
    },
  });
  const failed = await project.feature('--max-turns', '9');
  expect([failed.code, failed.json.outcome]).toEqual([2, 'max_turns']);
  expect(failed.json.items[1]).toEqual({ id: 'FEAT-1-SMOKE-1', outcome: 'max_turns', turns: 3 });
  commitFiles(join(project.root, '.guardkit/worktrees/FEAT-1'), { 'FEAT-1-SMOKE-1.txt': 'by hand\n' });
  const mended = await project.feature('--resume');
  expect([mended.code, outcomes(mended)]).toEqual([0, { A: 'approved', 'FEAT-1-SMOKE-1': 'skipped' }]);
});

test('twelve worktrees start at once, and a flood or a crash in two of them stops no other', async () => {
  const ids = Array.from({ length: 12 }, (_, at) => `T${at}`);
  const project = featureProject({
    tasks: Object.fromEntries(ids.map((id) => [id, []])),
    script: ({ role, item }, { done }) => {
      if (item === 'T0') process.exit(9);
      if (item === 'T1' && role === 'player')
        for (let times = 0; times < 300; times++) process.stderr.write(`${'x'.repeat(4000)}\n`);
      if (role === 'player') return done({ [`${item}.txt`]: `${process.env.PORT} ${process.env.DATA_DIR}\n` });
    },
  });
  const result = await project.feature('--max-parallel', '12');
  expect([result.code, outcomes(result).T0], result.text).toEqual([2, 'error']);
  expect(project.landed().sort()).toEqual(ids.slice(1).sort());
  const leases = ids.slice(1).map((id) => project.onBranch(`${id}.txt`).split(' '));
  expect(leases.every(([port]) => Number(port) > 0)).toBe(true);
  expect(new Set(leases.map(([, folder]) => folder)).size).toBe(11);
  expect(project.worktrees().sort()).toEqual(['FEAT-1', 'FEAT-1.T0']);
});
