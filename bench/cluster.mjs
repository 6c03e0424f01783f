// How much sooner independent tasks end on four one-slot workers than on one. It needs `temporal` on PATH.
// `node bench/cluster.mjs [seconds of an agent call, default 7] [tasks, default 24]`. All workers share this
// machine's cores, so our own time counts four times over, and shorter calls are harsher on us.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import getPort from 'get-port';
import { BIN, createRepository, env, git, scratch, writeFiles } from './support.mjs';

const [CALL_SECONDS = 7, TASKS = 24] = process.argv.slice(2).map(Number);
const MAX_PARALLEL = 8;

const VERDICT = {
  decision: 'approve',
  summary: 'Fine.',
  criteria: [{ id: 'AC-1', met: true, evidence: [{ kind: 'file', ref: 'README.md:1' }] }],
};
const AGENT = `#!/bin/sh
read -r request
sleep ${CALL_SECONDS}
case $request in
  '{"role":"coach"'*) echo '${JSON.stringify({ output: VERDICT, costUsd: 0.01 })}' ;;
  *) item=\${request#*'"item":"'}; item=\${item%%'"'*}; echo "$item" >"$item.txt"
     echo '${JSON.stringify({ output: { status: 'done', summary: 'Done.' }, costUsd: 0.01 })}' ;;
esac
`;

const children = [];
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
});

function start(cwd, [program, ...args], more) {
  const child = spawn(program, args, { cwd, env: { ...env, ...more }, stdio: ['ignore', 'pipe', 'ignore'] });
  children.push(child);
  return child;
}

async function printed(child, words) {
  for await (const line of createInterface(child.stdout)) if (line.includes(words)) return child.stdout.resume();
  throw new Error(`${child.spawnargs.join(' ')} ended.`);
}

function createProject() {
  const ids = Array.from({ length: TASKS }, (_, index) => `T-${index + 1}`);
  const taskFile = (id) =>
    `---\nid: ${id}\ntitle: Do ${id}\ntask_type: chore\n---\n\n## Acceptance Criteria\n\n- [ ] Done\n`;
  const root = createRepository({
    'README.md': 'A project.\n',
    'autobuild.yaml': JSON.stringify({
      commands: { test: 'true' },
      agents: { default: { command: [join(scratch, 'agent.sh')] } },
    }),
    '.guardkit/features/FEAT-1.yaml': JSON.stringify({ id: 'FEAT-1', name: 'Wide', tasks: ids.map((id) => ({ id })) }),
    ...Object.fromEntries(ids.map((id) => [`tasks/backlog/${id}.md`, taskFile(id)])),
  });
  git(scratch, 'clone', '-q', '--bare', root, `${root}.git`);
  git(root, 'remote', 'add', 'origin', `${root}.git`);
  return root;
}

async function secondsOn(count, address) {
  const root = createProject();
  const queue = { TEMPORAL_TASK_QUEUE: `bench-${count}` };
  const cli = (cwd, ...args) => start(cwd, [process.execPath, BIN, ...args, '--cluster', address], queue);
  const workers = Array.from({ length: count }, () => {
    const clone = mkdtempSync(join(scratch, 'clone-'));
    git(scratch, 'clone', '-q', `${root}.git`, clone);
    return cli(clone, 'worker', '--max-parallel', '1', '--no-sandbox');
  });
  await Promise.all(workers.map((worker) => printed(worker, 'serves queue')));

  const started = performance.now();
  const client = cli(root, 'feature', 'FEAT-1', '--max-parallel', String(MAX_PARALLEL), '--json');
  const { outcome, message, agentCalls } = JSON.parse(await text(client.stdout));
  const seconds = (performance.now() - started) / 1000;
  if (outcome !== 'approved' || agentCalls !== 2 * TASKS)
    throw new Error(`${outcome}, ${agentCalls} calls: ${message}`);
  await Promise.all(workers.map((worker) => worker.kill() && once(worker, 'exit')));
  return seconds;
}

writeFiles(scratch, { 'agent.sh': AGENT });
const port = await getPort();
const server = start(scratch, ['temporal', 'server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', port]);
await printed(server, `:${port}`);

const rows = [];
for (const workers of [1, 4]) {
  const seconds = await secondsOn(workers, `127.0.0.1:${port}`);
  const speedUp = (rows[0]?.seconds ?? seconds) / seconds;
  const agentsAlone = (2 * TASKS * CALL_SECONDS) / workers;
  rows.push({
    workers,
    seconds: Number(seconds.toFixed(1)),
    'agents alone': agentsAlone,
    faster: `${speedUp.toFixed(2)}x`,
  });
}
console.log(`${TASKS} independent tasks, each with two agent calls of ${CALL_SECONDS} s`);
console.table(rows);
server.kill();
