// How soon a person sees a run of 400 tasks, and a list of 1,000 runs: `node bench/report.mjs`.
// One task is really run. Its part of the journal is then repeated, and its files are really committed 400 times over.
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright';
import { taskFile } from '../tests/support/small-runs.mjs';
import { autobuild, createRepository, git, median, startAutobuild, timed, times, writeFiles } from './support.mjs';

const TASKS = 400;
const RUNS = 1000;
const ROUNDS = 5;
const AGENT = fileURLToPath(new URL('commands/agent.mjs', import.meta.url));

const table = {};
const note = (row, seconds, remark = '') =>
  Object.assign(table, { [row]: { seconds: Number(seconds.toFixed(2)), remark } });

const root = createRepository({
  'autobuild.yaml': JSON.stringify({
    commands: { test: 'true' },
    agents: { default: { command: [process.execPath, AGENT, 'feature'] } },
  }),
  'README.md': '# Shop\n',
  'tasks/backlog/TASK-0.md': taskFile('TASK-0'),
  '.guardkit/features/FEAT-0.yaml': 'id: FEAT-0\ntasks:\n  - id: TASK-0\n',
});
autobuild(root, ['feature', 'FEAT-0', '--no-sandbox']);
const journal = readFileSync(join(root, '.guardkit/runs/FEAT-0/journal.jsonl'), 'utf8');
writeFiles(root, { '.guardkit/runs/LARGE/journal.jsonl': largeJournal() });

const seconds = (...args) => median(ROUNDS, () => autobuild(root, args).seconds);
const file = autobuild(root, ['report', 'LARGE']).stdout.trim();
note(`report, ${TASKS} tasks`, seconds('report', 'LARGE'), `${Math.round(statSync(file).size / 1024)} kB`);
note(`status, ${TASKS} tasks`, seconds('status', 'LARGE'));

writeFiles(
  root,
  times(RUNS - 2, (index) => [
    `.guardkit/runs/RUN-${index}/journal.jsonl`,
    journal.replaceAll('FEAT-0', `RUN-${index}`),
  ]),
);
note(`status, ${RUNS} runs, the first time`, autobuild(root, ['status']).seconds);
note(`status, ${RUNS} runs`, seconds('status'));
await inBrowser();
console.table(table);

/** Four tasks at a time, each with 30 lines of source and 20 of tests. */
function largeJournal() {
  const lines = (amount, index) =>
    Array.from({ length: amount }, (_, line) => `export const value${line} = price(${index}, ${line});\n`).join('');
  writeFiles(
    root,
    times(TASKS, (index) => [`src/part-${index}.js`, lines(30, index)]),
  );
  writeFiles(
    root,
    times(TASKS, (index) => [`test/part-${index}.test.js`, lines(20, index)]),
  );
  git(root, 'add', 'src', 'test');
  git(root, 'commit', '-q', '-m', 'All tasks');
  const [start, ...rest] = journal.replaceAll('FEAT-0', 'LARGE').trim().split('\n');
  const end = JSON.parse(rest.pop());
  const span = end.at - JSON.parse(start).at;
  const copies = Array.from({ length: TASKS }, (_, index) =>
    rest.map((line) => {
      const entry = JSON.parse(line.replaceAll('TASK-0', `TASK-${index}`));
      return { ...entry, at: entry.at + Math.floor(index / 4) * span };
    }),
  );
  const at = end.at + (TASKS / 4) * span;
  const advanced = { type: 'run.advanced', commit: git(root, 'rev-parse', 'HEAD'), at };
  const entries = [
    JSON.parse(start),
    ...copies.flat().sort((one, other) => one.at - other.at),
    advanced,
    { ...end, at },
  ];
  return entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
}

/** From asking for a page until it has been drawn. */
async function inBrowser() {
  const executablePath = timed(root, ['sh', '-c', 'command -v chromium || command -v google-chrome'], {
    expect: 'any',
  }).stdout.trim();
  if (!executablePath) return console.error('There is no Chromium on PATH, so pages are not timed in a browser.');
  const browser = await chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
  const { child } = startAutobuild(root, ['dashboard', '--json']);
  const url = new URL(JSON.parse(await once(child.stdout, 'data')).url);
  const page = await browser.newPage();
  const pages = {
    'Chromium draws the report': pathToFileURL(file).href,
    [`Chromium draws the dashboard, ${RUNS} runs`]: url.href,
    [`Chromium draws the dashboard, ${TASKS} tasks`]: `${url.origin}/runs/LARGE${url.search}`,
  };
  for (const [row, address] of Object.entries(pages)) {
    const started = performance.now();
    await page.goto(address);
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
    note(row, (performance.now() - started) / 1000, 'the first time');
  }
  await browser.close();
  child.kill('SIGINT');
}
