// Every command through the CLI, at three sizes, with its wall time and the peak memory of its own process.
// `node bench/commands.mjs [small] [usual] [tenfold] [task] [feature] [loop] [build]`. `worker` is in cluster.mjs.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build as bundle } from 'esbuild';
import { countersSpec, SMALL_RUNS, taskFile } from '../tests/support/small-runs.mjs';
import { javascript } from './scoreboard/projects.mjs';
import {
  autobuild,
  BIN,
  createRepository,
  median,
  scratch,
  sourceFiles,
  startAutobuild,
  timed,
  times,
} from './support.mjs';

const SIZES = {
  small: { files: 20, taskFiles: 10, tasks: 4, iterations: 5, sprints: 1 },
  usual: { files: 2000, taskFiles: 300, tasks: 40, iterations: 50, sprints: 3 },
  tenfold: { files: 20_000, taskFiles: 3000, tasks: 400, iterations: 500, sprints: 30 },
};
const GROUPS = { task, feature, loop, build };
const MOST_NODE_STARTS = 12;
const AGENT = join(scratch, 'agent/agent.mjs');
const node = javascript('node:test');

// The sandbox shows an agent only its own folder. Without its URL, the scoreboard's agent takes itself for a library.
await bundle({
  entryPoints: [fileURLToPath(new URL('commands/agent.mjs', import.meta.url))],
  outfile: AGENT,
  bundle: true,
  platform: 'node',
  format: 'esm',
  define: { 'import.meta.url': '"file:///"' },
});

const table = {};

for (const [name, size] of chosen(SIZES)) {
  const note = (row, { seconds, megabytes }) => {
    table[row] = { ...table[row], [`${name}, s`]: Number(seconds.toFixed(2)), [`${name}, MB`]: megabytes };
  };
  for (const [, group] of chosen(GROUPS)) await group(size, note);
}
console.table(Object.fromEntries(chosen(SIZES)));
console.table(table);

function chosen(choices) {
  const named = Object.entries(choices).filter(([name]) => process.argv.slice(2).includes(name));
  return named.length > 0 ? named : Object.entries(choices);
}

/** A repository in which `measure(row, ...args)` runs a command, notes it, and gives its result. */
function project(script, files, commands, note) {
  const agents = { default: { command: [process.execPath, AGENT, script, JSON.stringify(node.discount)] } };
  const config = script && { 'autobuild.yaml': JSON.stringify({ commands, agents }) };
  const root = createRepository({ 'README.md': '# Shop\n', ...files, ...config });
  function measure(row, ...args) {
    const result = autobuild(root, [...args, '--json']);
    note(row, result);
    return JSON.parse(result.stdout);
  }
  return { root, measure };
}

/** The commands whose input is the repository: its files, and its task files. */
async function task({ files, taskFiles }, note) {
  const id = `TASK-${taskFiles - 1}`;
  const notes = `\n## Notes\n\n${'A line of what a task usually says about its background.\n'.repeat(60)}`;
  const content = {
    ...node.files,
    ...sourceFiles(files),
    // No name gives the id away, so every file has to be read.
    ...times(taskFiles, (index) => [
      `tasks/backlog/area-${index % 20}/work-${index * 7}.md`,
      taskFile(`TASK-${index}`, 'feature') + notes,
    ]),
    'tasks/backlog/SLOW.md': taskFile('SLOW'),
  };
  const { root, measure } = project('task', content, { test: 'node --test' }, note);
  note('--help', autobuild(root, ['--help']));
  measure('demo', 'demo');
  measure('doctor', 'doctor');
  measure('task --dry-run', 'task', id, '--dry-run');
  reportFinding(root, id, taskFiles);
  const { branch } = measure('task', 'task', id, '--no-pre-loop');
  measure('verify', 'verify', branch, '--base', 'main', '--type', 'fix');
  measure('complete --merge', 'complete', id, '--merge');
  measure('worktree cleanup', 'worktree', 'cleanup', id);
  measure('plan', 'plan', 'Coupons');
  await steerAndStop(root, measure);
  project(undefined, content, undefined, note).measure('init', 'init');
}

/** Each is timed beside a bare start, so that a change in the machine's load moves both. */
function reportFinding(root, id, taskFiles) {
  const seconds = (...args) => timed(root, [process.execPath, ...args]).seconds;
  const starts = median(11, () => seconds(BIN, 'task', id, '--dry-run') / seconds('-e', '0'));
  const verdict = starts <= MOST_NODE_STARTS ? 'within' : 'OVER';
  console.log(
    `Finding one task among ${taskFiles} takes ${starts.toFixed(1)} times a bare Node start: ${verdict} ${MOST_NODE_STARTS}.`,
  );
  if (starts > MOST_NODE_STARTS) process.exitCode = 1;
}

async function steerAndStop(root, measure) {
  const { child, ended } = startAutobuild(root, ['task', 'SLOW', '--no-pre-loop']);
  await once(child.stdout, 'data');
  child.stdout.resume();
  const journal = join(root, '.guardkit/runs/SLOW/journal.jsonl');
  while (child.exitCode === null && !readFileSync(journal, 'utf8').includes('agent.started')) await sleep(50);
  measure('steer', 'steer', 'SLOW', 'Round down.');
  measure('stop', 'stop', 'SLOW');
  await ended;
}

/** Four chains of tasks, each of which also needs its neighbour's last. */
async function feature({ tasks }, note) {
  const entries = Array.from({ length: tasks }, (_, index) => ({
    id: `T${index}`,
    dependencies: [index - 4, index - 5].filter((other) => other >= 0).map((other) => `T${other}`),
  }));
  const listed = entries.map(({ id, dependencies }) => `  - id: ${id}\n    dependencies: [${dependencies}]\n`);
  const files = {
    ...times(tasks, (index) => [`tasks/backlog/T${index}.md`, taskFile(`T${index}`)]),
    '.guardkit/features/FEAT-1.yaml': `id: FEAT-1\ntasks:\n${listed.join('')}`,
  };
  const made = project('feature', files, { test: 'test -e README.md' }, note);
  made.measure('feature --dry-run', 'feature', 'FEAT-1', '--dry-run');
  await runAndLook(made, note, 'feature', 'FEAT-1');
  made.measure('complete, feature', 'complete', 'FEAT-1');
}

function loop({ iterations }, note) {
  const ideas = Array.from({ length: iterations }, (_, index) => ['--experiment', `idea ${index + 1}`]).flat();
  const signal = ['--signal', 'cat cost.txt', '--metric', '(\\d+)', '--scope', 'cost.txt'];
  const made = project('loop', { 'cost.txt': '10000\n' }, { test: 'test -e README.md' }, note);
  return runAndLook(made, note, 'loop', 'optimize', 'cost', ...signal, '--max-iterations', `${iterations}`, ...ideas);
}

function build({ sprints }, note) {
  const { files, commands } = SMALL_RUNS.build;
  const made = project('build', { ...files, 'spec.md': countersSpec(sprints) }, commands, note);
  return runAndLook(made, note, 'build', '--spec', 'spec.md');
}

/** A run, and then the commands whose input is its journal. */
async function runAndLook({ root, measure }, note, kind, ...args) {
  const { id } = measure(kind, kind, ...args, '--yes');
  measure(`${kind} --resume, all done`, kind, ...args, '--yes', '--resume');
  measure(`status, ${kind}`, 'status', id);
  measure(`report, ${kind}`, 'report', id);
  note(`dashboard, ${kind}`, await runPage(root, id));
}

/** From the dashboard's start until it has served the page of one run. */
async function runPage(root, id) {
  const started = performance.now();
  const { child, ended } = startAutobuild(root, ['dashboard', '--json']);
  const { url } = JSON.parse(await once(child.stdout, 'data'));
  const response = await fetch(Object.assign(new URL(url), { pathname: `/runs/${id}` }));
  if (!response.ok) throw new Error(`The dashboard answered ${response.status}.`);
  await response.text();
  const seconds = (performance.now() - started) / 1000;
  child.kill('SIGINT');
  return { seconds, megabytes: await ended };
}
