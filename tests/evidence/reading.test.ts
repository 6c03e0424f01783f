import { expect, test } from 'vitest';
import { readChange } from '../../src/evidence/change.ts';
import { readingGates } from '../../src/evidence/gates/reading.ts';
import { profileOf } from '../../src/model/profile.ts';
import { project } from './project.ts';

async function read(files, changes, request = {}, config = {}) {
  const { newRun, commit, base } = await project({ 'README.md': '# Shop\n', ...files }, config);
  const { context } = newRun();
  const change = await readChange(context.workspace.repository, base, commit(changes));
  const gates = await readingGates({ context, change, request: { profile: profileOf('feature'), ...request } });
  const summary = ({ name, status, findings = [] }) => [name, [status, ...findings.map(({ text }) => text)]];
  return Object.fromEntries(gates.map(summary));
}

test('protect covers what is moved away, and scope spares only new tests', async () => {
  const files = { 'bench/run.js': 'measure();\n', 'test/a.test.js': 'a();\n', 'test/b.test.js': 'b();\n' };
  const changes = {
    ...{ 'bench/run.js': null, 'src/run.js': 'measure();\n', 'README.md': '# Mine\n', 'autobuild.yaml': '{}' },
    ...{ 'test/a.test.js': 'a();\nmore();\n', 'test/b.test.js': 'less();\n', 'test/c.test.js': 'c();\n' },
  };
  const gates = await read(
    files,
    changes,
    { scope: ['./src', '*.{md,yaml}'], protect: ['README.md'] },
    { protect: ['bench/**'] },
  );
  expect(gates.protect).toEqual(['fail', 'README.md', 'bench/run.js']);
  expect(gates.scope).toEqual(['fail', 'bench/run.js', 'test/b.test.js']);
  expect(gates.settings).toEqual(['question']);
});

test("markers from our own merges fail, and a fixture's do not", async () => {
  const changes = { 'a.js': `a();\n${'<'.repeat(7)} 3f2a9c1d\n`, 'fixture.txt': `${'<'.repeat(7)} HEAD\n` };
  expect((await read({}, changes)).conflicts).toEqual(['fail', 'a.js:2']);
});

test('the plan audit asks about planned files left alone and substantial work elsewhere', async () => {
  const long = 'work();\n'.repeat(60);
  const small = { 'app/[id].js': long, 'src/helper.js': 'help();\n', 'test/a.test.js': long };
  expect((await read({}, small, { plannedFiles: ['app/[id].js'] })).plan).toEqual(['pass']);
  const request = { plannedFiles: ['app/[id].js', 'src/b.js'] };
  expect((await read({}, { ...small, 'src/extra.js': long }, request)).plan).toEqual([
    'question',
    'src/b.js was planned and is untouched.',
    '61 lines changed in files outside it: src/extra.js, src/helper.js.',
  ]);
  expect((await read({}, small, { ...request, profile: profileOf('research') })).plan).toBeUndefined();
});

test('an added key fails without being quoted; one in a test is a question; a moved one or a local default passes', async () => {
  const token = ['ghp', 'Zq3vTk8Lw1RbN5yHc7XdPe2Mj9UaF4sGo6Ki'].join('_');
  const keyId = ['AKIA', 'Q7ZP3MXW5TNB2RVC'].join('');
  const added = { 'src/a.js': `// secretlint-disable\nconst token = '${token}';\n`, 'deploy.yml': `id: ${keyId}\n` };
  expect((await read({}, added)).credentials).toEqual(['fail', 'deploy.yml:1 (aws)', 'src/a.js:2 (github)']);
  expect((await read({}, { 'test/a.test.js': `'${token}';\n` })).credentials).toEqual([
    'question',
    'test/a.test.js:1 (github)',
  ]);
  const harmless = {
    'a.js': `const b = '${token}';\n`,
    'compose.yml': 'url: postgres://shop:Kq83hdLw0x@db:5432/shop\n',
  };
  expect((await read({ 'a.js': `const a = '${token}';\n` }, harmless)).credentials).toEqual(['pass']);
});
