// The harness's own time for one small task: wall time in which neither an agent nor a project command runs.
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, createRepository, median, scratch, timed, writeFiles } from './support.mjs';

const ROUNDS = 11;
const tools = join(scratch, 'tools');
const log = join(tools, 'busy.log');
const reply = (output) => `echo '${JSON.stringify({ output, costUsd: 0.01 })}'`;
const verdict = {
  decision: 'approve',
  criteria: [{ id: 'AC-1', met: true, evidence: [{ kind: 'file', ref: 'src/double.js:1' }] }],
  answers: [{ id: 'Q-1', justified: true }],
  scores: [{ name: 'architecture', value: 90 }],
};
const test = (name, assertion) =>
  `import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { ${name} } from '../src/${name}.js';\n\ntest('${name}', () => {\n  ${assertion};\n});\n`;

writeFiles(tools, {
  // Notes when whatever it wraps began and ended.
  busy: `#!/bin/bash\nstart=$EPOCHREALTIME\n"$@"\nstatus=$?\necho "$start $EPOCHREALTIME" >> ${log}\nexit $status\n`,
  'work/src/double.js': 'export function double(n) {\n  return n * 2;\n}\n',
  'work/test/double.test.js': test('double', 'assert.equal(double(4), 8)'),
  // The player takes a moment, as any real one does, so that what overlaps it is not counted.
  player: `#!/bin/sh\ncat > /dev/null\nsleep 1\ncp -r ${tools}/work/. .\n${reply({ status: 'done', summary: 'Done.' })}\n`,
  coach: `#!/bin/sh\ncat > /dev/null\n${reply(verdict)}\n`,
  planner: `#!/bin/sh\ncat > /dev/null\n${reply({ plan: '1. Add double.', files: ['src/double.js', 'test/double.test.js'], complexity: 1 })}\n`,
});

function project() {
  const agent = (name) => ({ command: [join(tools, 'busy'), join(tools, name)] });
  return createRepository({
    'package.json': '{ "type": "module" }\n',
    'src/add.js': 'export function add(a, b) {\n  return a + b;\n}\n',
    'test/add.test.js': test('add', 'assert.equal(add(1, 2), 3)'),
    'tasks/backlog/TASK-001.md':
      '---\nid: TASK-001\ntitle: Double a number\ntask_type: feature\n---\n\nAdd `double`.\n\n## Acceptance Criteria\n\n- [ ] It doubles\n',
    'autobuild.yaml': JSON.stringify({
      commands: { test: `${tools}/busy node --test` },
      sandbox: { writable: [tools] },
      agents: { default: agent('player'), coach: agent('coach'), planner: agent('planner') },
    }),
  });
}

function busySeconds() {
  const spans = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number));
  let [total, reached] = [0, 0];
  for (const [start, end] of spans.sort(([one], [other]) => one - other)) {
    total += Math.max(end - Math.max(start, reached), 0);
    reached = Math.max(reached, end);
  }
  return total;
}

function task(root, ...flags) {
  rmSync(log, { force: true });
  const { seconds, stdout } = timed(root, [process.execPath, BIN, 'task', 'TASK-001', '--json', ...flags]);
  return { own: seconds - busySeconds(), calls: JSON.parse(stdout).agentCalls };
}

function prompts(...flags) {
  const root = project();
  const { calls } = task(root, '--no-sandbox', ...flags);
  const folder = join(root, '.guardkit/runs/TASK-001/calls');
  const sizes = readdirSync(folder)
    .filter((name) => name.endsWith('.prompt.md'))
    .map((name) => statSync(join(folder, name)).size);
  return `${calls} calls, ${sizes.reduce((sum, size) => sum + size)} bytes of prompts`;
}

const bare = median(21, () => timed(scratch, [process.execPath, '-e', '0']).seconds);
const help = median(21, () => timed(scratch, [process.execPath, BIN, '--help']).seconds);
const own = (...flags) => `${median(ROUNDS, () => task(project(), '--no-pre-loop', ...flags).own).toFixed(3)} s`;
console.table({
  'node -e 0': `${bare.toFixed(3)} s`,
  '--help': `${help.toFixed(3)} s (${(help / bare).toFixed(2)} times)`,
  'own time, --no-sandbox': own('--no-sandbox'),
  'own time, sandboxed': own(),
  'approved on turn 1': prompts('--no-pre-loop'),
  'with the design phase': prompts(),
});
