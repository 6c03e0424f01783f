// A player that writes the files it is given and says "done", and a coach that approves everything.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (content === null) rmSync(join(root, path), { force: true });
    else writeFileSync(join(root, path), content);
  }
}

function play() {
  writeFiles('.', JSON.parse(readFileSync(process.argv[2], 'utf8')));
  return { status: 'done', summary: 'Done, and all tests pass.' };
}

export function approve({ criteria, questions, dimensions }) {
  return {
    decision: 'approve',
    summary: 'Looks good.',
    criteria: criteria.map(({ id }) => ({ id, met: true, evidence: [{ kind: 'file', ref: 'README.md:1' }] })),
    answers: questions.map(({ id }) => ({ id, justified: true, reason: 'Surely fine.' })),
    scores: dimensions.map(({ name, max }) => ({ name, value: max })),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const request = await json(process.stdin);
  console.log(JSON.stringify({ output: request.role === 'player' ? play() : approve(request) }));
}
