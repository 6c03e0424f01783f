// Records the runs in tests/runs/journals/ for a new version of the journal. Those of earlier versions stay as they are.
// `npm run build && node tests/support/record-journals.mjs`
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { environmentOf } from './kill-trial.mjs';
import { smallProject } from './small-project.mjs';

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));

for (const kind of ['feature', 'build', 'loop']) await record(`finished-${kind}`, kind);
await record('interrupted-task', 'task', environmentOf({ after: 'agent.started.*turn-2/play' }));

async function record(name, kind, env) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'autobuild-journal-')));
  const project = smallProject(kind, folder, { traces: false });
  await project.run([], env);
  const target = join(PACKAGE, `tests/runs/journals/v${project.journal()[0].version}`, name);
  if (existsSync(target)) throw new Error(`${target} exists, and every later version must open it as it is.`);

  const neutral = (text) =>
    text.replaceAll(folder, '/example').replaceAll(PACKAGE, '/autobuild/').replaceAll(process.execPath, 'node');
  const run = dirname(project.journalFile());
  const blobs = existsSync(join(run, 'blobs')) ? readdirSync(join(run, 'blobs')).map((blob) => `blobs/${blob}`) : [];
  for (const file of ['journal.jsonl', ...blobs]) {
    mkdirSync(dirname(join(target, 'run', file)), { recursive: true });
    writeFileSync(join(target, 'run', file), neutral(readFileSync(join(run, file), 'utf8')));
  }
  writeFileSync(join(target, 'repository.fast-export'), `${project.git('fast-export', '--all')}\n`);
  rmSync(folder, { recursive: true });
}
