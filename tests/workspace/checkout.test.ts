import { existsSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { scratchRoot } from '../../src/workspace/folders.ts';
import { missingSandbox } from '../support/programs.ts';
import { commitFiles, git, writeFiles } from '../support/repository.ts';
import { answers, bundle, launch, SERVER } from './child.ts';
import { createProject, projectSettings, read, SANDBOX, setEnvironment, shell } from './support.ts';

const PATIENT = { timeout: 20_000 };

test('a clean checkout lies outside the repository, has the copy files and hidden tests, and leaks no secret', async () => {
  const { root, logFolder, open } = await createProject({ 'packages/a/a.txt': 'a' });
  symlinkSync(root, join(root, 'test'));
  const commit = commitFiles(root, {});
  git(root, 'tag', 'v1');
  writeFiles(root, { '.env': '\ufeffDB_PASSWORD=tr0ub4dor\r\nPORT=3000\r\n', 'packages/a/a.txt': 'uncommitted' });
  writeFiles(dirname(root), { 'acceptance/test/hidden.js': 'hidden' });
  setEnvironment({ OPENAI_API_KEY: 'made-up-key-1234' });
  const workspace = open({ folder: 'packages/a', copy: ['.env*'], hiddenTests: '../acceptance' });

  const used = await workspace.withCheckout(
    commit,
    async (checkout) => {
      expect(await shell(checkout, 'cat a.txt; echo "[$OPENAI_API_KEY]"; git describe --tags')).toBe('a[]\nv1');
      expect(await shell(checkout, 'cat ../../.env')).toBe('DB_PASSWORD=[redacted]\r\nPORT=3000');
      expect(read(checkout.root, 'test/hidden.js')).toBe('hidden');
      return checkout.root;
    },
    { hiddenTests: true },
  );

  expect([used.startsWith(root), existsSync(used), existsSync(join(root, 'hidden.js'))]).toEqual([false, false, false]);
  expect(read(logFolder, 'test.log')).toContain('DB_PASSWORD=[redacted]');
  expect(workspace.redact('made-up-key-1234')).toBe('[redacted]');
  expect(
    await workspace.withCheckout(commit, async (checkout) => existsSync(join(checkout.root, '.env')), { bare: true }),
  ).toBe(false);
});

test('an install runs once for each lockfile, is never taken from a worktree, and is not reused when it runs project code', async () => {
  const manifest = (more) => JSON.stringify({ dependencies: { a: '1' }, ...more });
  const { root, home, base, open } = await createProject({ 'package.json': manifest({}), 'package-lock.json': '1' });
  // Stands in for the download: what is under test is when it runs.
  writeFiles(home, {
    'bin/npm': '#!/bin/sh\nprintf x >> ~/installs; mkdir -p node_modules; cp package-lock.json node_modules/a',
  });
  setEnvironment({ PATH: `${home}/bin:${process.env.PATH}` });
  const workspace = open();
  const install = (checkout) => checkout.setUp('npm ci').then(() => read(checkout.root, 'node_modules/a'));
  const worktree = workspace.worktree('T');
  await worktree.moveTo(base);

  const first = await Promise.all([
    worktree.use(install),
    workspace.withCheckout(base, install),
    workspace.withCheckout(base, install),
  ]);
  expect([first, read(home, 'installs')]).toEqual([['1', '1', '1'], 'x']);
  writeFiles(worktree.path, { 'node_modules/a': 'patched' });
  expect([await worktree.use(install), await workspace.withCheckout(base, install)]).toEqual(['patched', '1']);

  for (const lock of ['2', '3', '4', '5']) {
    expect(await workspace.withCheckout(commitFiles(root, { 'package-lock.json': lock }), install)).toBe(lock);
  }
  expect(readdirSync(join(workspace.cacheFolder, 'installs'))).toHaveLength(4);
  const generating = commitFiles(root, { 'package.json': manifest({ scripts: { postinstall: 'node generate.js' } }) });
  await workspace.withCheckout(generating, install);
  await workspace.withCheckout(generating, install);
  expect(read(home, 'installs')).toHaveLength(7);
});

test("services come from the user's checkout, live as long as the checkout, and go down", async () => {
  const { root, base, open } = await createProject({ 'up.sh': 'echo DATABASE_URL=from-the-commit' });
  writeFiles(root, {
    'up.sh': `echo Starting; echo "DATABASE_URL=db://app:s3cr3tpass@host/$LEASE_ID"; printf DB_PORT=; { ${SERVER} & } | head -1`,
  });
  const services = { up: 'sh up.sh', down: 'printf $LEASE_ID > down.log' };
  const env = await open({ services }).withCheckout(base, async (checkout) => {
    await checkout.setUp(undefined);
    expect(await shell(checkout, 'echo $DATABASE_URL')).toBe(`db://app:[redacted]@host/${(await checkout.lease()).id}`);
    expect(await answers(checkout.env.DB_PORT)).toBe(true);
    return checkout.env;
  });
  expect(read(root, 'down.log')).toBe(env.LEASE_ID);
  await expect.poll(() => answers(env.DB_PORT), PATIENT).toBe(false);

  const failing = open({ services: { up: 'echo no database; exit 7' } }).withCheckout(base, (checkout) =>
    checkout.setUp(undefined),
  );
  await expect(failing).rejects.toMatchObject({
    kind: 'environment',
    message: expect.stringMatching(/exited with 7.*no database/s),
  });
});

test.each([
  ['DATABASE_URL=postgres://localhost/app', 'in out in out'],
  ['DATABASE_URL=sqlite://app.db', 'in in out out'],
])('with %s in a copied file, suites go: %s', async (setting, order) => {
  const { root, base, open } = await createProject({ 'a.txt': 'a' });
  writeFiles(root, { '.env': setting });
  const events: string[] = [];
  const suite = async () => {
    events.push('in');
    await sleep(5);
    events.push('out');
  };
  await open({ copy: ['.env'] }).withCheckout(base, (checkout) =>
    Promise.all([checkout.exclusively(suite), checkout.exclusively(suite)]),
  );
  expect(events.join(' ')).toBe(order);
});

for (const enabled of [false, true]) {
  test.skipIf(enabled && missingSandbox())(
    `after kill -9 ${enabled ? 'with' : 'without'} the sandbox nothing runs on, and the next run clears up`,
    async () => {
      const { root, base, open } = await createProject({ 'a.txt': 'a' });
      const settings = projectSettings({
        services: { up: 'true', down: 'touch went-down' },
        sandbox: { ...SANDBOX, enabled },
      });
      const victim = launch(
        bundle(`
      import { openRepository } from './repository.ts';
      import { openWorkspace } from './workspace.ts';
      const workspace = openWorkspace(await openRepository(${JSON.stringify(root)}), ${JSON.stringify(settings)}, { runId: 'R' });
      await workspace.withCheckout('${base}', async (checkout) => {
        await checkout.setUp(undefined);
        await checkout.run(${JSON.stringify(`nohup ${SERVER} & wait`)}, { label: 'test', onOutput: (text) => console.log(text) });
      });`),
      );
      const port = await victim.said;
      expect([await answers(port), readdirSync(scratchRoot()).length]).toEqual([true, 1]);
      victim.child.kill('SIGKILL');
      await victim.ended;
      await expect.poll(() => answers(port), PATIENT).toBe(false);

      const debts = join(open().cacheFolder, 'services');
      await expect.poll(() => [...readdirSync(scratchRoot()), ...readdirSync(debts)], PATIENT).toEqual([]);
      expect(existsSync(join(root, 'went-down'))).toBe(true);
    },
  );
}

test('the checkout of a large repository is used again, with nothing left of its last use', async () => {
  const many = Array.from({ length: 450 }, (_, number) => [`src/${'long-name-'.repeat(23)}${number}`, 'x']);
  const { root, base, open } = await createProject({
    ...Object.fromEntries(many),
    'a.txt': 'aaa',
    'dir/b.txt': 'b',
    'old.txt': 'old',
  });
  const next = commitFiles(root, { 'new.txt': 'new', 'old.txt': null });
  const workspace = open();
  const stamp = (checkout) => statSync(join(checkout.root, many[0][0])).ctimeMs;
  const first = await workspace.withCheckout(base, async (checkout) => {
    await shell(
      checkout,
      'cp -p a.txt was; printf bbb > a.txt; touch -r was a.txt; rm -r dir; ln -s src dir; git init -q src; git config a.b c',
    );
    return stamp(checkout);
  });
  await workspace.withCheckout(next, async (checkout) => {
    expect(stamp(checkout)).toBe(first);
    expect(
      await shell(
        checkout,
        'cat a.txt dir/b.txt new.txt; git status --short --ignored; find src -name .git; git config a.b; true',
      ),
    ).toBe('aaabnew');
  });
});
