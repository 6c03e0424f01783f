import { expect, test } from 'vitest';
import { commandsAt } from '../../src/workspace/commands.ts';
import { missing, missingSandbox } from '../support/programs.ts';
import { commitFiles, writeFiles } from '../support/repository.ts';
import { createProject, SANDBOX, setEnvironment, shell } from './support.ts';

const npm = (content) => JSON.stringify(content);
const needy = { devDependencies: { a: '1' }, scripts: { test: 'a' } };
const VENV = 'python3 -m venv --system-site-packages .venv && .venv/bin/python -m pip install --quiet';

/** Each is a folder of one repository: its files, the commands expected, and where below it we start. */
const PROJECTS = {
  npm: [
    { 'package.json': `\ufeff${npm(needy)}`, 'package-lock.json': '' },
    { setup: 'npm ci', test: 'npm test' },
  ],
  placeholder: [{ 'package.json': npm({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }) }, {}],
  looseJs: [{ 'a.test.js': '' }, { test: 'node --test' }],
  untamed: [
    {
      'package.json': npm({
        scripts: { test: 'jest --watchAll', lint: 'npm run fix && prettier --write .', fix: 'eslint --fix .' },
      }),
    },
    { test: 'npm exec -c jest', lint: "npm exec -c 'eslint . && prettier --check .'" },
  ],
  yarn: [
    {
      'package.json': npm({ devDependencies: { typescript: '5', vitest: '4' } }),
      'yarn.lock': '',
      'tsconfig.json': '',
    },
    { setup: 'yarn install --frozen-lockfile', test: 'yarn run vitest run', typecheck: 'yarn run tsc --noEmit' },
  ],
  pnpm: [
    { 'package.json': '{}', 'pnpm-workspace.yaml': '', 'pnpm-lock.yaml': '', 'packages/a/package.json': npm(needy) },
    { setup: '(cd ../.. && pnpm install --frozen-lockfile)', test: 'pnpm test' },
    'packages/a',
  ],
  workspaces: [
    { 'package.json': npm({ workspaces: ['p/*'] }), 'p/a/package.json': npm(needy) },
    { setup: 'npm install --no-package-lock', test: 'npm run test --workspaces --if-present' },
  ],
  uv: [
    { 'pyproject.toml': '[dependency-groups]\ndev = ["pytest>=8", "ruff"]\n[tool.ruff]', 'uv.lock': '' },
    { setup: 'uv sync --locked', test: 'uv run --no-sync pytest', lint: 'uv run --no-sync ruff check --no-fix' },
  ],
  pip: [
    { 'requirements.txt': 'flask\npytest # tests' },
    { setup: `${VENV} -r requirements.txt`, test: '.venv/bin/python -m pytest' },
  ],
  onlyPytest: [{ 'requirements.txt': 'pytest', 'test_a.py': '' }, { test: 'PYTHONPATH=.:$PYTHONPATH pytest' }],
  loosePython: [{ 'tests/test_a.py': '', 'src/a.py': '' }, { test: 'PYTHONPATH=.:src:$PYTHONPATH pytest' }],
  go: [
    { 'go.mod': 'module a\nrequire b v1' },
    { setup: 'go mod download', build: 'go build ./...', test: 'go test ./...', lint: 'go vet ./...' },
  ],
  cargo: [{ 'Cargo.toml': '[package]\n[dependencies]\n' }, { build: 'cargo build', test: 'cargo test' }],
  maven: [
    { 'pom.xml': '<module>a</module>', mvnw: '', 'a/pom.xml': '' },
    { build: '(cd .. && ./mvnw -B -pl a -am -q compile)', test: '(cd .. && ./mvnw -B -pl a -am test)' },
    'a',
  ],
  dotnet: [
    { 'A.csproj': '', 'B.sln': '' },
    { setup: 'dotnet restore B.sln', build: 'dotnet build B.sln --no-restore', test: 'dotnet test B.sln --no-restore' },
  ],
  twoParts: [
    { 'api/Cargo.toml': '', 'web/package.json': npm({ scripts: { test: 'a' } }), 'examples/go.mod': '' },
    { build: '(cd api && cargo build)', test: '(cd api && cargo test) && (cd web && npm test)' },
  ],
};

test('commands are detected for each kind of project, and configured ones win', async () => {
  const files = Object.entries(PROJECTS).flatMap(([name, [own]]) =>
    Object.entries(own).map(([path, text]) => [`${name}/${path}`, text]),
  );
  const { home, base, open } = await createProject(Object.fromEntries(files));
  writeFiles(home, { 'bin/pytest': '#!/bin/sh' });
  setEnvironment({ PATH: `${home}/bin:${process.env.PATH}` });
  for (const [name, [, expected, below]] of Object.entries(PROJECTS)) {
    expect.soft(await commandsAt(open({ folder: below ? `${name}/${below}` : name }), base), name).toEqual(expected);
  }
  expect(await commandsAt(open({ folder: 'npm', commands: { setup: '', lint: 'make lint' } }), base)).toEqual({
    test: 'npm test',
    lint: 'make lint',
  });
});

async function prepareAttempt(files, folder = '', env = {}) {
  const { base, open } = await createProject(files);
  setEnvironment(env);
  const workspace = open({ folder, sandbox: SANDBOX });
  const commands = await commandsAt(workspace, base);
  const attempt = () =>
    workspace.withCheckout(base, async (checkout) => {
      const setup = await checkout.setUp(commands.setup);
      if (setup?.exitCode) throw new Error(setup.output);
      return { installed: setup !== undefined, output: await shell(checkout, commands.test), root: checkout.root };
    });
  return attempt;
}

test.skipIf(missingSandbox())(
  'in a monorepo npm installs in the sandbox, and imports resolve inside each checkout that reuses it',
  async () => {
    const attempt = await prepareAttempt(
      {
        'package.json': npm({ workspaces: ['packages/*'] }),
        'packages/a/package.json': npm({
          name: 'a',
          dependencies: { b: '*' },
          scripts: { test: `node -p "require('b')"` },
        }),
        'packages/b/package.json': npm({ name: 'b', version: '1.0.0' }),
        'packages/b/index.js': 'module.exports = __filename',
      },
      'packages/a',
    );
    const [first, second] = [await attempt(), await attempt()];
    expect([first.installed, second.installed]).toEqual([true, false]);
    expect(second.output).toContain(`${second.root}/packages/b/index.js`);
  },
);

test.skipIf(missingSandbox() || missing('cargo'))('Cargo builds and tests in the sandbox', async () => {
  const files = {
    'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false',
    'src/lib.rs': '#[test] fn works() {}',
  };
  const attempt = await prepareAttempt(files, '', {
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${process.env.HOME}/.rustup`,
  });
  expect((await attempt()).output).toContain('test works ... ok');
});

test("fixed commands gain a part for a new project and lose none, until a person's commit", async () => {
  const tested = npm({ scripts: { test: 'a' } });
  const { root, base, open } = await createProject({ 'api/package.json': tested });
  const workspace = { ...open({ fixCommands: true }), runBase: base };
  const byItem = (files) => commitFiles(root, files, 'Work\n\nAutobuild-Item: A');
  byItem({ 'web/package.json': tested });
  const taken = byItem({ 'package.json': npm({ scripts: { test: 'true', lint: 'b' } }) });
  expect(await commandsAt(workspace, taken)).toEqual({
    test: expect.stringMatching(/api.*npm test.*web.*npm test/),
    lint: 'npm run lint',
  });
  expect(await commandsAt(workspace, commitFiles(root, {}))).toEqual({ test: 'npm test', lint: 'npm run lint' });
});
