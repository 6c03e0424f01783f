// Sets up and drives one of the small runs. It needs no test runner, so benchmarks and other mount namespaces can use it.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { SMALL_RUNS } from './small-runs.mjs';

const BIN = fileURLToPath(new URL('../../dist/autobuild.cjs', import.meta.url));
const AGENT = fileURLToPath(new URL('scripted-agent.mjs', import.meta.url));
export const DRAFTS = 'src/drafts';

/** Each player also leaves a file that no other call writes, and a process that would run on for minutes. */
const leavingTraces = (script) => `async (request, tools) => {
  if (request.role === 'player') {
    const draft = [request.item, process.pid, Date.now()].join('-');
    tools.write({ ['${DRAFTS}/' + draft + '.txt']: draft });
    tools.fs.appendFileSync(tools.folder + '/drafts.jsonl', JSON.stringify(draft) + '\\n');
    (await import('node:child_process')).spawn('sleep', ['300'], { stdio: 'ignore' }).unref();
  }
  return (${script})(request, tools);
}`;

/** The repository, the home folder and the temp folder are on `disk`. The agent keeps its own log in `folder`. */
export function smallProject(kind, folder, { disk = folder, sandbox = false, traces = true } = {}) {
  const { args, files, commands, script, data = {} } = SMALL_RUNS[kind];
  const [root, agentFolder] = [join(disk, 'project'), join(folder, 'agent')];
  const env = { PATH: process.env.PATH, HOME: join(disk, 'home'), TMPDIR: join(disk, 'tmp') };
  const git = (...words) => execFileSync('git', words, { cwd: root, env, encoding: 'utf8' }).trim();
  const command = [process.execPath, AGENT, join(agentFolder, 'script.mjs')];
  write(agentFolder, {
    'script.mjs': `export const data = ${JSON.stringify(data)};\nexport const script = ${traces ? leavingTraces(script) : script};\n`,
  });
  write(disk, { 'home/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n', 'tmp/.keep': '' });
  write(root, files);
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-q', '-m', 'Start');
  const settings = { commands, agents: { default: { command } }, sandbox: { writable: [agentFolder] } };
  write(root, { 'autobuild.yaml': JSON.stringify(settings) });

  async function cli(words, more = {}) {
    const options = { cwd: root, env: { ...env, ...more }, stdio: ['ignore', 'pipe', 'pipe'], detached: true };
    const child = spawn(process.execPath, [BIN, ...words, '--json'], { ...options, timeout: 300_000 });
    const exited = new Promise((resolve) => child.on('exit', resolve));
    const [code, stdout, stderr] = await Promise.all([exited, text(child.stdout), text(child.stderr)]);
    return { code, stderr, json: code !== null && stdout ? JSON.parse(stdout) : undefined };
  }

  function journalFile() {
    const runs = join(root, '.guardkit/runs');
    const id = existsSync(runs) && readdirSync(runs).find((name) => !name.startsWith('.'));
    return join(runs, id || '', 'journal.jsonl');
  }

  return {
    root,
    disk,
    env,
    git,
    cli,
    journalFile,
    run: (flags = [], more = {}) => cli([...args, '--yes', ...(sandbox ? [] : ['--no-sandbox']), ...flags], more),
    journal: () => lines(journalFile()),
    calls: () => lines(join(agentFolder, 'calls.jsonl')),
    drafts: () => lines(join(agentFolder, 'drafts.jsonl')),
  };
}

function write(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

function lines(file) {
  const whole = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return whole.map((line) => JSON.parse(line));
}
