// What the workspace costs one task: a worktree, a snapshot, three clean checkouts, a diff and command detection.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const project = fileURLToPath(new URL('..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'autobuild-bench-'));
Object.assign(process.env, { HOME: folder, XDG_CACHE_HOME: join(folder, 'cache'), TMPDIR: folder });

try {
  const layer = await loadLayer();
  console.log('Milliseconds, median of the tasks after the first');
  console.table({ '20 files': await measure(layer, 20, 10), '20,000 files': await measure(layer, 20_000, 2) });
} finally {
  rmSync(folder, { recursive: true, force: true });
}

async function loadLayer() {
  const outfile = join(folder, 'layer.mjs');
  const contents = ['workspace', 'repository', 'commands', 'diff']
    .map((name) => `export * from './${name}.ts';`)
    .join('');
  const js =
    "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);";
  const stdin = { contents, resolveDir: join(project, 'src/workspace') };
  await build({ stdin, outfile, bundle: true, format: 'esm', platform: 'node', banner: { js } });
  writeFileSync(join(folder, 'package.json'), '{}');
  symlinkSync(join(project, 'assets'), join(folder, 'assets'));
  return import(outfile);
}

async function measure(layer, files, tasks) {
  const { root, base } = createRepository(files);
  const runs = [];
  for (let number = 0; number < tasks; number++) runs.push(await runTask(layer, root, base, `T-${number}`));
  const median = (name) =>
    runs
      .slice(1)
      .map((run) => run[name])
      .sort((a, b) => a - b)[Math.floor((tasks - 1) / 2)];
  const medians = Object.keys(runs[0]).map((name) => [name, Math.round(median(name))]);
  return { ...Object.fromEntries(medians), 'very first checkout': Math.round(runs[0].checkout) };
}

async function runTask(layer, root, base, id) {
  const settings = { folder: '', commands: {}, copy: [], sandbox: { enabled: false, writable: [], docker: false } };
  const repository = await layer.openRepository(root);
  const workspace = layer.openWorkspace(repository, settings, { runId: id });
  const worktree = workspace.worktree(id);
  const times = {};
  const timed = async (name, work) => {
    const started = performance.now();
    const result = await work();
    times[name] = performance.now() - started;
    return result;
  };
  await timed('total', async () => {
    await timed('detect', () => layer.commandsAt(workspace, base));
    await timed('worktree', () => worktree.moveTo(base));
    await timed('checkout', () => workspace.withCheckout(base, async () => {}));
    await worktree.use(async (checkout) => writeFileSync(join(checkout.root, 'new.js'), id));
    const commit = await timed('snapshot', () => worktree.snapshot({ parent: base, message: id }));
    await timed('diff', () => layer.changedFiles(repository, base, commit));
    for (const bare of [false, true]) await workspace.withCheckout(commit, async () => {}, { bare });
  });
  return times;
}

function createRepository(files) {
  const root = join(folder, `project-${files}`);
  for (let number = 0; number < files; number++) {
    const parent = join(root, 'src', String(Math.floor(number / 100)));
    mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `${number}.js`), `export default ${number % 100};\n`);
  }
  writeFileSync(join(root, 'package.json'), '{ "scripts": { "test": "node --test" } }');
  const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8' }).trim();
  git('init', '-q', '-b', 'main');
  git('config', 'user.name', 'Benchmark');
  git('config', 'user.email', 'benchmark@example.com');
  git('add', '-A');
  git('commit', '-q', '-m', 'Start');
  return { root, base: git('rev-parse', 'HEAD') };
}
