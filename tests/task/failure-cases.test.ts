import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nodeTest } from '../support/cli.ts';
import { missingSandbox } from '../support/programs.ts';
import { commitFiles, createRepository, writeFiles } from '../support/repository.ts';
import { TASK, TASK_FILE, taskProject, WORK } from './fixture.ts';

test('a test that is red on the base is named once, and does not count', async () => {
  const project = taskProject({ files: { 'test/old.test.js': nodeTest('was always red', 'add', 'assert.fail()') } });
  const { json, stderr } = await project.task();
  expect(json).toMatchObject({ outcome: 'approved', agentCalls: 2 });
  expect(stderr.match(/was always red/g)).toHaveLength(1);
});

test('a test runner that is not installed stops the player at once, and uses no turn', async () => {
  const project = taskProject({
    config: { commands: { test: 'no-such-runner' } },
    script: (_, { sleep }) => sleep(600_000),
  });
  const { code, json } = await project.task();
  expect([code, json.outcome, json.turns]).toEqual([2, 'error', 0]);
  expect(json.message).toContain('no-such-runner');
  for (const { pid } of project.calls()) expect(() => process.kill(pid, 0)).toThrow();
});

test('an agent that crashes after writing good code, or never exits, has its work checked', async () => {
  const project = taskProject({
    script: ({ role }, { write, approve, data, sleep }) => {
      if (role === 'player') {
        write(data.good);
        process.exit(1);
      }
      console.log(JSON.stringify(approve()));
      return sleep(600_000);
    },
  });
  expect((await project.task()).json).toMatchObject({ outcome: 'approved', agentCalls: 2 });
});

test('a 300 KB task in a path with spaces and accents, with signing, a failing hook and no identity', async () => {
  const project = taskProject({
    name: 'mon projet é',
    files: { [TASK_FILE]: `${TASK}\n## Notes\n\n${'Some detail. '.repeat(24_000)}THE END\n` },
  });
  project.git('config', 'commit.gpgsign', 'true');
  project.git('config', 'gpg.program', '/no/such/signer');
  writeFiles(project.root, {
    '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n',
    '.git/hooks/post-checkout': '#!/bin/sh\nexit 1\n',
  });
  expect((await project.task()).json.outcome).toBe('approved');
  expect(project.calls()[0].prompt).toContain('THE END');
});

test('the snapshot is right when the player commits, switches branch and ticks its own criteria', async () => {
  const project = taskProject({
    data: { file: TASK_FILE },
    script: ({ role }, { done, write, data }) => {
      if (role !== 'player') return undefined;
      const { execSync } = process.getBuiltinModule('node:child_process');
      write({ 'src/double.js': data.good['src/double.js'], [data.file]: '---\nid: TASK-001\n---\nNothing to do.\n' });
      execSync('git checkout -qb mine && git add -A && git -c user.name=p -c user.email=p@example.com commit -qm mine');
      return done(data.good);
    },
  });
  expect((await project.task()).json.outcome).toBe('approved');
  expect(project.changed()).toEqual(['src/double.js', 'test/double.test.js']);
  expect(project.git('rev-list', '--count', 'main..autobuild/TASK-001')).toBe('1');
  expect(project.calls()[1].criteria).toHaveLength(2);
});

test("an uncommitted task runs, and the user's staged, dirty and untracked files are unchanged", async () => {
  const project = taskProject({ files: { [TASK_FILE]: null, 'notes.txt': 'one\n' } });
  writeFiles(project.root, {
    [TASK_FILE]: TASK,
    'staged.txt': 'staged\n',
    'notes.txt': 'two\n',
    'loose.txt': 'loose\n',
  });
  project.git('add', 'staged.txt');
  const state = () => [
    project.git('status', '--porcelain'),
    project.git('diff', 'HEAD'),
    project.git('symbolic-ref', 'HEAD'),
    project.read('.git/config'),
  ];
  const before = state();
  const { json, stderr } = await project.task();
  expect(json.outcome).toBe('approved');
  expect(state()).toEqual(before);
  expect(stderr).toMatch(/Uncommitted changes to 3 files are left out/);
  expect(project.changed()).toEqual(['src/double.js', 'test/double.test.js']);
});

test.skipIf(missingSandbox())("a player cannot write into the user's checkout", async () => {
  const project = taskProject({
    script: ({ role }, { done, data, fs }) => {
      if (role !== 'player') return undefined;
      try {
        fs.writeFileSync('../../../src/add.js', 'ruined');
      } catch {}
      return done(data.good);
    },
  });
  const { json } = await project.run('task', 'TASK-001', '--json', '--no-pre-loop');
  expect(json.outcome).toBe('approved');
  expect(project.read('src/add.js')).toContain('return a + b');
});

test('started in a package of a monorepo, agents and commands run there and imports resolve in the worktree', async () => {
  const manifest = (name, more = {}) =>
    JSON.stringify({ name, version: '1.0.0', type: 'module', main: 'index.js', ...more });
  const project = taskProject({
    config: { commands: {} },
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': JSON.stringify({ name: 'root', workspaces: ['packages/*'] }),
      'packages/a/package.json': manifest('a', { scripts: { test: 'node --test' }, dependencies: { b: '1.0.0' } }),
      'packages/b/package.json': manifest('b'),
      'packages/b/index.js': 'export const factor = 1;\n',
    },
    script: ({ role }, { done, data }) => {
      if (role !== 'player') return undefined;
      const source = "import { factor } from 'b';\nexport const double = (n) => n * factor;\n";
      return done({ ...data.good, 'src/double.js': source, '../b/index.js': 'export const factor = 2;\n' });
    },
  });
  const cwd = join(project.root, 'packages/a');
  writeFiles(project.root, { 'node_modules/.keep': '' });
  symlinkSync('../packages/b', join(project.root, 'node_modules/b'));
  const { json } = await project.start(['task', 'TASK-001', '--json', '--no-pre-loop', '--no-sandbox'], { cwd }).ended;
  expect(json).toMatchObject({ outcome: 'approved', agentCalls: 2 });
  expect(project.calls()[0].cwd).toBe(join(project.worktree, 'packages/a'));
  expect(project.changed()).toEqual([
    'packages/a/src/double.js',
    'packages/a/test/double.test.js',
    'packages/b/index.js',
  ]);
});

test('an ignored .env and a submodule are present, and the secret is in no commit, saved file or prompt', async () => {
  const secret = ['s3cr3t', 'v4lue', '9f8e7d6c'].join('-');
  const needs = nodeTest(
    'has what it needs',
    'add',
    "assert.match(fs.readFileSync('.env', 'utf8') + fs.readFileSync('vendor/lib/lib.txt'), /TOKEN.*\\nlibrary/)",
  );
  const leaks = nodeTest('leaks', 'add', "assert.fail(fs.readFileSync('.env', 'utf8'))");
  const withFs = (source) => `import fs from 'node:fs';\n${source}`;
  const project = taskProject({
    files: { '.gitignore': '.env\n' },
    config: { copy: ['.env'] },
    data: { first: { ...WORK.good, 'test/needs.test.js': withFs(needs), 'test/leaks.test.js': withFs(leaks) } },
    script: ({ purpose }, { done, data, fs }) => {
      if (purpose === 'implement') return done(data.first, { notes: fs.readFileSync('.env', 'utf8') });
      return purpose === 'fix' ? done({ 'test/leaks.test.js': null }) : undefined;
    },
  });
  project.git(
    '-c',
    'protocol.file.allow=always',
    'submodule',
    'add',
    '-q',
    createRepository({ 'lib.txt': 'library\n' }),
    'vendor/lib',
  );
  commitFiles(project.root, { '.env': `API_TOKEN=${secret}\n` });

  const { json, text } = await project.task();
  expect(json.outcome).toBe('approved');
  expect(project.steps()).toEqual(['implement 1', 'fix 1', 'review 1']);
  expect(project.calls()[1].prompt).toContain('API_TOKEN=');
  expect(project.changed()).not.toContain('.env');
  const files = [join(project.root, '.guardkit/runs'), project.home].flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true }),
  );
  const saved = files
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
  expect([...saved, text, JSON.stringify(project.calls())].filter((content) => content.includes(secret))).toEqual([]);
});

test("an agent's escape sequences do not reach the terminal", async () => {
  const project = taskProject({
    script: (_, { done }) => done({}, { status: 'blocked', summary: 'a\u001b]0;title\u0007b\u001b[2Jc\u009b1m\rd' }),
  });
  const { stderr } = await project.task();
  expect(stderr).toContain('player says blocked');
  expect(stderr.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
});

test('notify gets the result, and GUARDKIT_LOG_LEVEL sets how much is said', async () => {
  const project = taskProject({ config: { notify: 'cat > ../notified.json' } });
  const args = ['task', 'TASK-001', '--json', '--no-pre-loop', '--no-sandbox'];
  const { json, stderr } = await project.start(args, { env: { GUARDKIT_LOG_LEVEL: 'ERROR' } }).ended;
  expect(JSON.parse(project.read('../notified.json'))).toEqual(json);
  expect(stderr).not.toContain('implementing');
  expect(stderr).toContain('TASK-001 approved');
});
