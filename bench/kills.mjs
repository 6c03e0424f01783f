// Cuts off small runs of all four kinds at seeded moments, resumes them, and compares them with undisturbed ones.
// `node bench/kills.mjs [--faults 200] [--seed 1] [--full-disk] [--keep] [kind…]`. It needs Linux and bubblewrap.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { differences } from '../tests/support/kill-checks.mjs';
import { trial } from '../tests/support/kill-trial.mjs';
import { smallProject } from '../tests/support/small-project.mjs';
import { SMALL_RUNS } from '../tests/support/small-runs.mjs';
import { scratch } from './support.mjs';

const FAULTS_A_RUN = 5;
const LONGEST_DELAY_MS = 240;
const DISK_BYTES = 16 * 1024 * 1024;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    faults: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    'full-disk': { type: 'boolean' },
    keep: { type: 'boolean' },
    disk: { type: 'string' },
  },
});
const kinds = positionals.length > 0 ? positionals : Object.keys(SMALL_RUNS);

if (flags['full-disk'] && !flags.disk) process.exitCode = againOnSmallDisk();
else {
  const rows = [];
  for (const kind of kinds) rows.push(await campaign(kind, Math.ceil(Number(flags.faults) / kinds.length)));
  console.table(rows);
  if (rows.some(({ problems }) => problems > 0)) process.exitCode = 1;
}

function againOnSmallDisk() {
  const disk = join(scratch, 'disk');
  mkdirSync(disk);
  const mounts = ['--dev-bind', '/', '/', '--size', String(DISK_BYTES), '--tmpfs', disk];
  return spawnSync('bwrap', [...mounts, ...process.argv, '--disk', disk], { stdio: 'inherit' }).status ?? 1;
}

async function campaign(kind, wanted) {
  const undisturbed = await attempt(kind, 0, []);
  if (undisturbed.problems.length > 0) throw new Error(`Undisturbed, ${kind} fails: ${undisturbed.problems}`);
  const row = { kind, runs: 0, [flags.disk ? 'full disks' : 'kills']: 0, 'calls cut off': 0, problems: 0 };
  for (let left = wanted; left > 0; ) {
    const number = ++row.runs;
    const faults = seededFaults(number, undisturbed.points).slice(0, left);
    const { struck, problems, cutOff } = await attempt(kind, number, faults, undisturbed.end);
    left -= struck.length;
    row[flags.disk ? 'full disks' : 'kills'] += struck.length;
    row['calls cut off'] += cutOff;
    row.problems += problems.length;
    if (problems.length > 0)
      console.error([`${kind}, run ${number}: ${JSON.stringify(struck)}`, ...problems].join('\n  '));
    else if (struck.length === 0 && number > wanted) throw new Error('No fault strikes.');
  }
  return row;
}

/** Spaced so that they reach the end of a run. A quarter fall on a step's edge, and the others inside a step. */
function seededFaults(number, points) {
  const fault = fc.record({
    at: fc.integer({ min: 1, max: Math.ceil((2 * points) / FAULTS_A_RUN) }),
    delayMs: fc.integer({ min: -LONGEST_DELAY_MS / 3, max: LONGEST_DELAY_MS }).map((ms) => Math.max(ms, 0)),
    group: fc.boolean(),
    fill: fc.constant(flags.disk !== undefined),
  });
  return fc.sample(fc.noBias(fault), { seed: Number(flags.seed) * 1000 + number, numRuns: 2 * FAULTS_A_RUN });
}

/** Every second run is sandboxed. */
async function attempt(kind, number, faults, expected) {
  const folder = mkdtempSync(join(scratch, `${kind}-`));
  const disk = flags.disk ? mkdtempSync(join(flags.disk, `${kind}-`)) : folder;
  const project = smallProject(kind, folder, { disk, sandbox: number % 2 === 1 });
  const result = await trial(project, faults);
  if (expected) result.problems.push(...differences(result.end, expected));
  const entries = (pattern) => project.journal().filter(({ type }) => pattern.test(type)).length;
  const counts = { points: 2 * entries(/^(step|run)\./), cutOff: entries(/^agent\.started/) - result.end.answers };
  if (flags.keep && result.problems.length > 0) {
    const copy = mkdtempSync(join(tmpdir(), `autobuild-${kind}-${number}-`));
    cpSync(disk, copy, { recursive: true, verbatimSymlinks: true });
    console.error(`The next run is kept in ${copy}.`);
  }
  rmSync(disk, { recursive: true, force: true });
  return { ...result, ...counts };
}
