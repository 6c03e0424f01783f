// How much sooner a feature ends than with wave barriers and a separate code review, and how scheduling scales.
// `node bench/feature.mjs [seconds that one second stands for, default 50]`. Our own time is multiplied by that
// too, so a larger number ends sooner and is harsher on us.
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { BIN, createRepository, env, scratch, writeFiles } from './support.mjs';

const SECONDS = { play: 274, review: 459, codeReview: 150 };
const SENT_BACK = 0.29;
const SLOTS = 4;
const MAX_TURNS = 20;
const SCALE = Number(process.argv[2] ?? 50);
const SIMULATED_SEEDS = 100;
const SHAPES = [
  { name: '8 tasks, waves of 1 to 3', tasks: 8, widths: [1, 3], seeds: [1, 2, 3] },
  { name: '40 tasks, waves of 1 to 3', tasks: 40, widths: [1, 3], seeds: [1] },
  { name: '16 tasks, waves of 8', tasks: 16, widths: [8, 8], seeds: [1] },
];

const { chance, itemOf, simulate } = await loadSimulation();

/** The harshest reading of a wave: each task needs every task of the one before. */
function featureOf({ tasks, widths: [least, most] }, seed) {
  const waves = [];
  for (let made = 0; made < tasks; ) {
    const width = Math.min(least + Math.floor(chance(seed, 'width', made) * (most - least + 1)), tasks - made);
    const dependencies = waves.at(-1)?.map(({ id }) => id) ?? [];
    waves.push(
      Array.from({ length: width }, () => `T${made++}`).map((id) => ({ id, dependencies, turns: turnsOf(seed, id) })),
    );
  }
  return waves;
}

function turnsOf(seed, id) {
  let turns = 1;
  while (chance(seed, id, turns) < SENT_BACK) turns++;
  return turns;
}

/** Computed, with no overhead and free gates: a wave ends when its last task does, and a task holds its slot throughout. */
function baselineSeconds(waves) {
  const turn = SECONDS.play + SECONDS.codeReview + SECONDS.review;
  return sum(
    waves.map((wave) => {
      const slots = Array(SLOTS).fill(0);
      for (const { turns } of wave) slots[slots.indexOf(Math.min(...slots))] += turns * turn;
      return Math.max(...slots);
    }),
  );
}

async function simulated(waves) {
  const turns = new Map(waves.flat().map((task) => [task.id, task.turns]));
  const world = simulate({
    items: waves.flat().map(({ id, dependencies }) => itemOf(id, dependencies, MAX_TURNS)),
    maxParallel: SLOTS,
    seconds: (step) => SECONDS[step] ?? 0,
    goesWrong: (step, { item, turn }) => step === 'review' && turn < turns.get(item.id),
  });
  await world.run();
  if (world.branch.length !== turns.size) throw new Error('A simulated task did not land.');
  return world;
}

const AGENT = `import { readFileSync, writeFileSync } from 'node:fs';
const { role, item, turn, criteria } = JSON.parse(readFileSync(0, 'utf8'));
const { turns, ms } = JSON.parse(readFileSync('script.json', 'utf8'));
if (role === 'player') writeFileSync(item + '.js', 'export const turn = ' + turn + ';\\n');
const output = role === 'player' ? { status: 'done', summary: 'Done.' } : {
  decision: turn < turns[item] ? 'feedback' : 'approve',
  summary: 'Review ' + 'I'.repeat(turn),
  criteria: criteria.map(({ id }) => ({ id, met: true, evidence: [{ kind: 'file', ref: item + '.js:1' }] })),
};
setTimeout(() => console.log(JSON.stringify({ output, costUsd: 0 })), ms[role] - performance.now());
`;

/** The real command, with real git, worktrees and test runs. Its own time is scaled up with the agents'. */
async function measured(waves) {
  const tasks = waves.flat();
  const ms = { player: (SECONDS.play * 1000) / SCALE, coach: (SECONDS.review * 1000) / SCALE };
  const taskText = (id) =>
    `---\nid: ${id}\ntitle: ${id}\ntask_type: chore\n---\n## Acceptance Criteria\n- It is there\n`;
  const root = createRepository({
    'script.json': JSON.stringify({ ms, turns: Object.fromEntries(tasks.map(({ id, turns }) => [id, turns])) }),
    'one.test.mjs': "import test from 'node:test';\ntest('runs', () => {});\n",
    'autobuild.yaml': JSON.stringify({
      commands: { test: 'node --test' },
      agents: { default: { command: [process.execPath, join(scratch, 'agent.mjs')] } },
    }),
    '.guardkit/features/FEAT-1.yaml': JSON.stringify({
      tasks: tasks.map(({ id, dependencies }) => ({ id, dependencies })),
    }),
    ...Object.fromEntries(tasks.map(({ id }) => [`tasks/backlog/${id}.md`, taskText(id)])),
  });
  const worktrees = () => readdirSync(join(root, '.guardkit/worktrees')).filter((name) => !name.startsWith('.')).length;
  const flags = ['--no-sandbox', '--json', '--max-turns', MAX_TURNS, '--max-parallel', SLOTS].map(String);
  const started = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, [BIN, 'feature', 'FEAT-1', ...flags], {
    cwd: root,
    env,
    maxBuffer: 2 ** 28,
  });
  if (JSON.parse(stdout).turns !== sum(tasks.map(({ turns }) => turns)))
    throw new Error('The run strayed from its script.');
  return { seconds: ((performance.now() - started) / 1000) * SCALE, worktrees: worktrees() };
}

async function compare(shape) {
  const features = shape.seeds.map((seed) => featureOf(shape, seed));
  const runs = await Promise.all(features.map(measured));
  const [baseline, ours] = [sum(features.map(baselineSeconds)), sum(runs.map(({ seconds }) => seconds))];
  return {
    feature: shape.name,
    'baseline, min': Math.round(baseline / features.length / 60),
    'real command, min': Math.round(ours / features.length / 60),
    'times faster': round(baseline / ours),
    'the same with free gates': await simulatedSpeedUp(features),
    'worktrees left': Math.max(...runs.map(({ worktrees }) => worktrees)),
  };
}

async function simulatedSpeedUp(features) {
  let ours = 0;
  for (const waves of features) ours += (await simulated(waves)).now;
  return round(sum(features.map(baselineSeconds)) / ours);
}

/** The workflow and the fold of its journal, with the simulation's own bookkeeping on top. */
async function scaling(name, tasks, widths) {
  const waves = featureOf({ tasks, widths }, 1);
  const [heap, before] = [liveHeap(), process.cpuUsage()];
  const world = await simulated(waves);
  const { user, system } = process.cpuUsage(before);
  const kilobytes = Math.round((liveHeap() - heap) / 1024 / tasks);
  return {
    shape: name,
    tasks: world.branch.length,
    'CPU ms a task': round((user + system) / 1000 / tasks),
    'KB a task': kilobytes,
  };
}

function liveHeap() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  return process.memoryUsage().heapUsed;
}

async function loadSimulation() {
  const outfile = join(scratch, 'simulation.mjs');
  const entry = fileURLToPath(new URL('../tests/graph/simulation.ts', import.meta.url));
  await build({ entryPoints: [entry], bundle: true, platform: 'node', format: 'esm', outfile });
  return import(pathToFileURL(outfile));
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

function round(number) {
  return Number(number.toFixed(2));
}

writeFiles(scratch, { 'agent.mjs': AGENT });
console.log(`One second stands for ${SCALE}.`);
// All run at once, since they spend most of their time asleep.
console.table(await Promise.all(SHAPES.map(compare)));

const means = [];
for (const shape of SHAPES) {
  const features = Array.from({ length: SIMULATED_SEEDS }, (_, seed) => featureOf(shape, seed + 1));
  means.push({
    feature: shape.name,
    [`times faster over ${SIMULATED_SEEDS} simulated features`]: await simulatedSpeedUp(features),
  });
}
console.table(means);

const rows = [];
for (const tasks of [100, 400, 2000]) rows.push(await scaling('waves of 1 to 3', tasks, [1, 3]));
for (const tasks of [100, 400, 2000]) rows.push(await scaling('all independent', tasks, [tasks, tasks]));
console.table(rows);
