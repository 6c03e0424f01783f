// A command agent that does what a test's script says. See `scriptedProject` in cli.ts.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const scriptFile = process.argv[2];
const folder = dirname(scriptFile);
const log = join(folder, 'calls.jsonl');
const { script, data } = await import(pathToFileURL(scriptFile));
const request = await json(process.stdin);
const earlier = fs.existsSync(log) ? fs.readFileSync(log, 'utf8').split('\n').filter(Boolean).map(JSON.parse) : [];
fs.appendFileSync(log, `${JSON.stringify({ ...request, cwd: process.cwd(), pid: process.pid })}\n`);

function write(files) {
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(path), { recursive: true });
    if (content === null) fs.rmSync(path, { force: true });
    else fs.writeFileSync(path, content);
  }
}

function approve(changes = {}) {
  const file = fs
    .readdirSync('.', { withFileTypes: true })
    .find((entry) => entry.isFile() && !entry.name.startsWith('.'));
  const output = {
    decision: 'approve',
    summary: 'Fine.',
    criteria: request.criteria.map(({ id }) => ({
      id,
      met: true,
      evidence: [{ kind: 'file', ref: `${file?.name}:1` }],
    })),
    answers: request.questions.map(({ id }) => ({ id, justified: true, reason: 'As the task asks.' })),
    scores: request.dimensions.map(({ name, max }) => ({ name, value: max })),
    ...changes,
  };
  return { output, costUsd: 0.01 };
}

function done(files = {}, changes = {}) {
  write(files);
  return { output: { status: 'done', summary: 'All done.', ...changes }, costUsd: 0.01 };
}

const feedback = (message) =>
  approve({ decision: 'feedback', summary: message, issues: [{ severity: 'important', message }] });
const nth = earlier.filter(({ role, item }) => role === request.role && item === request.item).length + 1;
const reply = await script(request, { fs, write, sleep, approve, feedback, done, data, earlier, nth, folder });
console.log(JSON.stringify(reply ?? (request.role === 'coach' ? approve() : done())));
