import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { QUICK_TESTS, SMALL_PROJECT } from '../support/cli.ts';
import { missing, missingSandbox } from '../support/programs.ts';
import { commitFiles, createRepository, git, temporaryFolder, writeFiles } from '../support/repository.ts';

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));
const SOURCE = readFileSync(join(PACKAGE, 'action.yml'), 'utf8');
const action = parse(SOURCE);

/** Runs the steps of action.yml as a runner would. */
function runAction(checkout: string, given = {}, more = { GITHUB_BASE_REF: 'main' }) {
  const home = temporaryFolder();
  const files = { GITHUB_STEP_SUMMARY: join(home, 'summary'), GITHUB_OUTPUT: join(home, 'output') };
  const filled = (text) =>
    text.replace(/\$\{\{ inputs\.([\w-]+) \}\}/, (_, name) => given[name] ?? action.inputs[name].default);
  const last = action.runs.steps
    .map((step) => {
      const own = Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, filled(value)]));
      const env = { PATH: process.env.PATH, HOME: home, GITHUB_ACTION_PATH: PACKAGE, ...files, ...more, ...own };
      const cwd = join(checkout, filled(step['working-directory'] ?? '.'));
      return spawnSync(step.shell, ['-eo', 'pipefail', '-c', step.run], { cwd, env, encoding: 'utf8' });
    })
    .reduce((earlier, step) => (earlier.status === 0 ? step : earlier));
  const [summary, output] = Object.values(files).map((file) => readFileSync(file, 'utf8'));
  return { code: last.status, log: last.stdout + last.stderr, summary, output };
}

/** A commit alone, with no history and no branch, as actions/checkout leaves it. */
function shallowClone(origin: string, commit: string) {
  const folder = temporaryFolder();
  git(folder, 'init', '-q');
  git(folder, 'remote', 'add', 'origin', `file://${origin}`);
  git(folder, 'fetch', '-q', '--depth=1', 'origin', commit);
  git(folder, 'checkout', '-q', 'FETCH_HEAD');
  return folder;
}

function addEmptyCommits(root: string, branch: string, amount: number) {
  const commit = `commit refs/heads/${branch}\ncommitter Test <test@example.com> now\ndata 0\n`;
  const input = `${commit}from refs/heads/${branch}^0\n${commit.repeat(amount - 1)}`;
  execFileSync('git', ['fast-import', '--quiet', '--date-format=now'], { cwd: root, input });
}

test.skipIf(missingSandbox())('deepens a shallow clone, and fails the job on a question only when asked', () => {
  const origin = createRepository({
    ...SMALL_PROJECT,
    'autobuild.yaml': JSON.stringify({ commands: { test: 'true' } }),
  });
  const fork = git(origin, 'rev-parse', 'HEAD');
  git(origin, 'switch', '-qc', 'change');
  const head = commitFiles(origin, { 'test/keys.js': `export const token = 'ghp_${'a1B2'.repeat(9)}';\n` });
  addEmptyCommits(origin, 'main', 150);
  const checkout = shallowClone(origin, head);

  const lenient = runAction(checkout);
  expect(lenient, lenient.log).toMatchObject({ code: 0, output: 'outcome=questioned\n' });
  expect(lenient.summary).toContain(`\`${head.slice(0, 7)}\` against \`${fork.slice(0, 7)}\`: 1 file`);
  expect(lenient.summary).toMatch(/\| ❓ question \| credentials \|.*test\/keys.js:1/);
  expect(runAction(checkout, { 'fail-on-questions': 'true', base: fork }, {}).code).toBe(4);
});

test("fails a pull request's merge commit that breaks a test, and takes its inputs and the test's name as text", () => {
  const name = '::error::a | <img src=x> @octocat';
  const origin = createRepository({
    ...SMALL_PROJECT,
    'test/add.test.js': SMALL_PROJECT['test/add.test.js'].replace('adds', name),
    'autobuild.yaml': JSON.stringify(QUICK_TESTS),
  });
  addEmptyCommits(origin, 'main', 150);
  git(origin, 'switch', '-qc', 'change');
  commitFiles(origin, { 'src/add.js': SMALL_PROJECT['src/add.js'].replace('+', '-') });
  git(origin, 'switch', '-qc', 'merge', 'main');
  git(origin, 'merge', '-q', '--no-ff', '-m', 'Merge', 'change');
  const checkout = shallowClone(origin, git(origin, 'rev-parse', 'HEAD'));

  const failed = runAction(checkout, { sandbox: 'false' });
  expect(failed, failed.log).toMatchObject({ code: 2, output: 'outcome=failed\n' });
  expect(failed.summary).toContain('::error::a \\| \\<img src=x\\> @\u2060octocat');
  expect(failed.log).toMatch(/^::stop-commands::([\w-]+)\n.*::error::a.*\n::\1::\n$/s);
  expect(git(checkout, 'rev-parse', '--is-shallow-repository')).toBe('true');

  const odd = runAction(checkout, { base: '"; touch pwned; $(touch pwned) "' });
  expect(odd).toMatchObject({
    code: 3,
    output: 'outcome=error\n',
    summary: expect.stringContaining('could not be fetched'),
  });
  expect(existsSync(join(checkout, 'pwned'))).toBe(false);
  expect(runAction(checkout, { 'fail-on-questions': 'yes' }).summary).toContain('Give true or false');
  for (const step of action.runs.steps) expect(step.run).not.toContain('${{');
});

test.skipIf(missing('actionlint'))("the manual's workflow passes actionlint, against the action's own inputs", () => {
  const [, workflow] = /```yaml\n(.*?)```/s.exec(readFileSync(join(PACKAGE, 'docs/github.md'), 'utf8'));
  const root = createRepository({ 'action/action.yml': SOURCE });
  const lint = (text) => {
    writeFiles(root, { '.github/workflows/verify.yml': text });
    return spawnSync('actionlint', { cwd: root, encoding: 'utf8' });
  };
  const local = workflow.replace(/\S+\/autobuild@\S+/, './action');
  expect([lint(workflow), lint(local)]).toMatchObject([
    { status: 0, stdout: '' },
    { status: 0, stdout: '' },
  ]);
  expect(lint(local.replace('fail-on-questions', 'fail-on-typos')).stdout).toContain('fail-on-typos');
});
