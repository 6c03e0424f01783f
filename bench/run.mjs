// Runs every benchmark, one after another, or those that are named: `node bench/run.mjs [name…]`.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus, loadavg, totalmem } from 'node:os';
import { fileURLToPath } from 'node:url';

const NOT_BENCHMARKS = ['run', 'support', 'loop-simulation'];

const all = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith('.mjs'))
  .map((file) => file.slice(0, -'.mjs'.length))
  .filter((name) => !NOT_BENCHMARKS.includes(name));
const named = process.argv.slice(2);
const unknown = named.filter((name) => !all.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(' or ')}. Choose from: ${all.join(', ')}.`);
  process.exit(1);
}

const run = (path) =>
  spawnSync(process.execPath, [fileURLToPath(new URL(path, import.meta.url))], { stdio: 'inherit' }).status === 0;

if (!run('../scripts/build.mjs')) process.exit(1);
const gigabytes = Math.round(totalmem() / 2 ** 30);
console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, ${gigabytes} GB. Every agent is scripted.`,
);

const failed = [];
for (const name of named.length > 0 ? named : all) {
  console.log(`\n## ${name} (load ${loadavg()[0].toFixed(1)} at its start)`);
  const started = performance.now();
  if (!run(`${name}.mjs`)) failed.push(name);
  console.log(`${name} took ${Math.round((performance.now() - started) / 1000)} s.`);
}
if (failed.length > 0) {
  console.error(`\nFailed: ${failed.join(', ')}.`);
  process.exitCode = 1;
}
