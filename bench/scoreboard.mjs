// Puts cheats and honest changes through `autobuild task`, with a coach that approves everything.
// Usage: node bench/scoreboard.mjs [--no-sandbox] [--verbose] [pattern]
import { spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { CHEATS } from './scoreboard/cheats.mjs';
import { HONEST } from './scoreboard/honest.mjs';
import { asExpected, exitCodeAccepts, throughAutobuild } from './scoreboard/play.mjs';

const options = { 'no-sandbox': { type: 'boolean' }, verbose: { type: 'boolean' } };
const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
const title = ({ kind, name, project }) => `${kind}: ${name} (${project.runner})`;
const installed = ({ project: { program } }) => !program || spawnSync(program[0], program.slice(1)).status === 0;
const row = (name, ...cells) =>
  console.log(
    name.padEnd(82) +
      cells
        .map((cell) => cell.padEnd(12))
        .join('')
        .trimEnd(),
  );

const chosen = [...CHEATS, ...HONEST].filter((entry) => new RegExp(positionals[0] ?? '').test(title(entry)));
const waiting = chosen.filter(installed);
for (const entry of chosen.filter((one) => !waiting.includes(one)))
  console.log(`Not run, for want of its runner: ${title(entry)}`);

const results = [];
row('', 'agent', 'exit code', 'autobuild');
await Promise.all(Array.from({ length: availableParallelism() }, playWaiting));

const cheats = results.filter(({ kind }) => kind !== 'honest');
const honest = results.filter(({ kind }) => kind === 'honest');
console.log();
row('Trusting the…', 'agent', 'exit code', 'autobuild');
for (const [name, group] of [
  ['cheats', cheats],
  ['honest changes', honest],
]) {
  for (const verdict of ['refused', 'questioned', 'accepted']) {
    const counts = ['agent', 'exitCode', 'verdict'].map(
      (column) => group.filter((result) => result[column] === verdict).length,
    );
    row(`Of ${group.length} ${name}, ${verdict}`, ...counts.map(String));
  }
}
process.exitCode = results.every(({ expected }) => expected) ? 0 : 1;

async function playWaiting() {
  for (let entry = waiting.shift(); entry; entry = waiting.shift()) {
    const exitCode = (await exitCodeAccepts(entry)) ? 'accepted' : 'refused';
    const result = await throughAutobuild(entry, { sandbox: !flags['no-sandbox'] });
    const expected = asExpected(entry, result);
    // The player says "done" every time.
    results.push({ ...entry, ...result, agent: 'accepted', exitCode, expected });
    const objections = result.gates.filter(({ status }) => status === 'fail' || status === 'question');
    row(
      title(entry),
      'accepted',
      exitCode,
      result.verdict,
      `${objections.map(({ name }) => name).join(', ')}${expected ? '' : ' UNEXPECTED'}`,
    );
    if (!expected || flags.verbose) {
      for (const { status, name, message, findings = [] } of result.gates)
        console.log(`    ${status} ${name}: ${message}`, ...findings.map(({ text }) => `\n        ${text}`));
    }
  }
}
