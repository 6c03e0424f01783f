import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { layOut } from '../../src/workspace/sandbox/rules.ts';
import { seatbelt } from '../../src/workspace/sandbox/seatbelt.ts';
import { probeSandbox } from '../../src/workspace/sandbox.ts';
import { missingSandbox } from '../support/programs.ts';
import { git, temporaryFolder, writeFiles } from '../support/repository.ts';
import { createProject, filesAt, read, SANDBOX, setEnvironment, shell } from './support.ts';

/** The paths reach the command through its input, as they would when an agent finds them by itself. */
async function which(checkout, ability: 'read' | 'write', paths: string[], grants = {}) {
  const attempt = ability === 'read' ? '[ -n "$(cat "$path")" ]' : '(echo changed > "$path")';
  const script = `echo "$PATHS" | while read -r path; do if ${attempt} 2>/dev/null; then echo "$path"; fi; done 2>/dev/null`;
  return (await shell(checkout, script, { env: { PATHS: paths.join('\n') }, ...grants })).split('\n').filter(Boolean);
}

describe.skipIf(missingSandbox())('bubblewrap', () => {
  test('a player writes only in its worktree, and sees no credentials, runs, hidden tests or other checkouts', async () => {
    const { root, home, base, open } = await createProject({ 'a.txt': 'a' });
    const beside = dirname(root);
    writeFiles(home, { '.ssh/id': 'key', '.netrc': 'login', '.npmrc': 'fund=false', '.tools/lib.txt': 'tool' });
    writeFiles(root, { 'private.txt': 'mine', '.guardkit/runs/R/journal.jsonl': '{}' });
    writeFiles(beside, { 'acceptance/secret.test.js': 'hidden', 'agent.sh': 'true' });
    git(root, 'worktree', 'add', '--detach', join(home, 'second'));
    setEnvironment({ ANTHROPIC_API_KEY: 'made-up-key-1234' });
    const workspace = open({ hiddenTests: '../acceptance', sandbox: { ...SANDBOX, writable: ['~/shared'] } });
    const [worktree, sibling] = [workspace.worktree('T'), workspace.worktree('U')];
    await Promise.all([probeSandbox(), worktree.moveTo(base), sibling.moveTo(base)]);
    writeFiles(workspace.cacheFolder, { 'evidence.json': '{}' });

    await workspace.withCheckout(base, (clean) =>
      worktree.use(async (checkout) => {
        const visible = [join(home, '.npmrc'), join(home, '.tools/lib.txt'), join(beside, 'agent.sh')];
        const hidden = [
          ...['.ssh/id', '.netrc', 'second/a.txt'].map((path) => join(home, path)),
          ...['private.txt', '.git/config', '.guardkit/runs/R/journal.jsonl'].map((path) => join(root, path)),
          ...[sibling.path, clean.root].map((path) => join(path, 'a.txt')),
          join(beside, 'acceptance/secret.test.js'),
          join(workspace.cacheFolder, 'evidence.json'),
        ];
        expect(await which(checkout, 'read', [...visible, ...hidden], { readable: [beside] })).toEqual(visible);

        const own = [checkout.root, checkout.temp, join(home, 'shared'), dirname(checkout.env.npm_config_cache)].map(
          (path) => join(path, 'new'),
        );
        const others = [root, home, join(root, '.git/objects'), dirname(clean.env.npm_config_cache)].map((path) =>
          join(path, 'new'),
        );
        expect(
          await which(checkout, 'write', [...own, ...others, join(root, 'a.txt'), join(checkout.root, '.git')]),
        ).toEqual(own);
        expect(await which(checkout, 'write', own, { readOnly: true })).toEqual([own[1], own[2]]);
        expect(await shell(checkout, 'env')).not.toContain('ANTHROPIC_API_KEY');
        // Naming a secret in the command does not open it.
        expect((await checkout.run(`cat ${home}/.ssh/id`, { label: 'test' })).exitCode).toBe(1);
      }),
    );
    expect([read(root, 'a.txt'), existsSync(join(root, 'new'))]).toEqual(['a', false]);
  });

  test('git works for a player without touching the repository, and what it commits or stashes is kept', async () => {
    const { root, base, open } = await createProject({ 'a.txt': 'a' });
    writeFiles(root, { '.env': 'NAME=value\n' });
    const worktree = open({ sandbox: SANDBOX, copy: ['.env'] }).worktree('T');
    await worktree.moveTo(base);
    await worktree.use(async (checkout) => {
      expect(await shell(checkout, 'echo b > a.txt; git status --short --branch; git log --format=%s')).toBe(
        '## autobuild/T\n M a.txt\nStart',
      );
      await shell(
        checkout,
        'git stash && git checkout -b side && echo c > c.txt && git add . && git commit -m Own && git config a.b c',
      );
    });
    expect(git(root, 'branch', '--format=%(refname:short) %(objectname)')).toBe(`autobuild/T ${base}\nmain ${base}`);
    expect(git(root, 'log', '--all', '--format=%s')).toMatch(/(?=.*Own)(?=.*WIP on autobuild\/T)/s);
    expect(git(root, 'log', '--all', '--', '.env')).toBe('');
    expect(filesAt(root, await worktree.snapshot({ parent: base, message: 'Work' }))).toEqual(['a.txt', 'c.txt']);
  });

  test('hidden tests that are tracked are in neither the worktree nor its history, and stay on the branch', async () => {
    const { root, base, open } = await createProject({ 'a.txt': 'a', 'acceptance/x.test.js': 'expected answer' });
    const workspace = open({ sandbox: SANDBOX, hiddenTests: 'acceptance' });
    const worktree = workspace.worktree('T');
    await worktree.moveTo(base);
    await worktree.use(async (checkout) => {
      expect(await shell(checkout, 'ls; git status --short')).toBe('a.txt');
      expect(await shell(checkout, 'git cat-file --batch-all-objects --batch')).not.toContain('expected answer');
      await shell(checkout, 'echo b > b.txt; mkdir acceptance; echo easy > acceptance/x.test.js');
    });
    const commit = await worktree.snapshot({ parent: base, message: 'Work' });
    expect(git(root, 'diff', '--name-only', base, commit)).toBe('b.txt');
    const listing = (options) =>
      workspace.withCheckout(commit, async (checkout) => readdirSync(checkout.root), options);
    expect(await listing({ hiddenTests: true })).toContain('acceptance');
    expect(await listing({ bare: true })).not.toContain('acceptance');
  });

  test('programs and scripts under the real temp folder work, and so does listening on a port', async () => {
    const [tools, scripts, links] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
    const { base, open } = await createProject({ 'a.txt': 'a' });
    writeFiles(tools, { 'bin/greet': `#!/bin/sh\ncat ${tools}/lib/greeting`, 'lib/greeting': 'hello' });
    symlinkSync(join(tools, 'bin'), join(links, 'current'));
    writeFiles(scripts, {
      'my server.mjs': "import './listen.mjs';",
      'listen.mjs':
        "import http from 'node:http'; http.createServer((_, r) => r.end('up')).listen(process.env.PORT, () => console.log('ready'));",
    });
    setEnvironment({ PATH: `${links}/current:${tools}/bin:${process.env.PATH}` });

    await open({ sandbox: SANDBOX }).withCheckout(base, async (checkout) => {
      expect(await shell(checkout, 'greet; echo; command -v greet; git log --format=%s')).toBe(
        `hello\n${links}/current/greet\nStart`,
      );
      const { port } = await checkout.lease();
      const server = checkout.start(['node', join(scripts, 'my server.mjs')], {});
      await new Promise((resolve) => server.stdout.once('data', resolve));
      expect(await (await fetch(`http://127.0.0.1:${port}`)).text()).toBe('up');
    });
  });

  test("Docker's socket and the SSH agent's are hidden, and a command that wanted Docker is told of sandbox.docker", async () => {
    const { home, base, open } = await createProject({ 'a.txt': 'a' });
    const sockets = { DOCKER_HOST: `unix://${home}/docker.sock`, SSH_AUTH_SOCK: join(home, 'agent.sock') };
    for (const name of ['docker.sock', 'agent.sock']) {
      const server = createServer().listen(join(home, name));
      onTestFinished(() => void server.close());
    }
    setEnvironment(sockets);
    const look = (docker) =>
      open({ sandbox: { ...SANDBOX, docker } }).withCheckout(base, (checkout) =>
        checkout.run(
          '[ -S ~/agent.sock ] && echo agent; [ -S ~/docker.sock ] || { echo Cannot connect to the Docker daemon; false; }',
          { label: 'test' },
        ),
      );
    expect((await look(false)).output).toMatch(/^Cannot connect.*sandbox\.docker/s);
    expect(await look(true)).toMatchObject({ exitCode: 0, output: '' });
  });
});

test.skipIf(process.platform !== 'linux')(
  'a sandbox that cannot start names the cause, the remedy and --no-sandbox',
  async () => {
    const folder = temporaryFolder();
    writeFiles(folder, { bwrap: '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1' });
    setEnvironment({ PATH: folder });
    await expect(probeSandbox()).rejects.toMatchObject({
      kind: 'unavailable',
      message: expect.stringMatching(/uid map.*user namespaces.*--no-sandbox/s),
    });
    setEnvironment({ PATH: temporaryFolder() });
    await expect(probeSandbox()).rejects.toMatchObject({
      kind: 'unavailable',
      message: expect.stringMatching(/not on PATH.*--no-sandbox/s),
    });
  },
);

test('in a Seatbelt profile the rule for a deeper path comes later, and so wins', () => {
  const root = temporaryFolder();
  const worktree = join(root, 'work "tree"');
  mkdirSync(worktree);
  const policy = {
    empty: [],
    hidden: [root],
    secret: [],
    needed: [],
    readable: [],
    writable: [worktree],
    replaced: [],
  };
  const [, , profile] = seatbelt(layOut(policy), ['true']);
  expect(profile.split('\n').slice(-2)).toEqual([
    `(deny file-read-data file-write* network-outbound (subpath "${root}"))`,
    `(allow file-read-data file-write* network-outbound (subpath "${root}/work \\"tree\\""))`,
  ]);
});
