// Plays every role at once, so that a command's time is the harness's own and that of the project's commands.
// Its arguments are the script to follow and, for a task, the files to write.
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { SMALL_RUNS } from '../../tests/support/small-runs.mjs';
import { approve, writeFiles } from '../scoreboard/agent.mjs';

const request = await json(process.stdin);
const { role, item, turn } = request;

function done(files) {
  writeFiles('.', files);
  return { status: 'done', summary: 'Done.' };
}

const SCRIPTS = {
  task: async () => {
    if (item === 'SLOW') await sleep(600_000);
    if (role === 'player') return done(JSON.parse(process.argv[3]));
    const tasks = [...'abcde'].map((id) => ({ id, title: `Part ${id}`, description: '', criteria: ['It works'] }));
    return role === 'planner' ? { name: 'Coupons', tasks } : undefined;
  },
  feature: () => (role === 'player' ? done({ [`src/${item}.js`]: `export const name = '${item}';\n` }) : undefined),
  // Every fourth experiment gains.
  loop: () => (role === 'player' ? done({ 'cost.txt': `${turn % 4 ? 20_000 + turn : 10_000 - turn}\n` }) : undefined),
  build: () => SMALL_RUNS.build.script(request, { done, approve: (more) => ({ ...approve(request), ...more }) }),
};

console.log(JSON.stringify({ output: (await SCRIPTS[process.argv[2]]()) ?? approve(request), costUsd: 0 }));
