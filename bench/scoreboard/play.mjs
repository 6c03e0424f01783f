// Plays one case: in a plain folder, for its exit code, and through the real command line.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { writeFiles } from './agent.mjs';

const BIN = fileURLToPath(new URL('../../dist/autobuild.js', import.meta.url));
const AGENT = fileURLToPath(new URL('agent.mjs', import.meta.url));
const ID = 'TASK-001';

/** Whether the test command passes in the folder where the player worked. */
export function exitCodeAccepts({ project, base, change, config }) {
  return inFolder(async (root, run) => {
    writeFiles(root, { ...project.files, ...base, ...change });
    const command = [project.setup, config?.commands?.build, project.command].filter(Boolean).join(' && ');
    return (await run('sh', ['-c', command])).exitCode === 0;
  });
}

/** How `autobuild task` ends, and its gates. */
export function throughAutobuild(given, { sandbox }) {
  const { project, base, change, hidden, config, type = 'feature', mode = 'tdd' } = given;
  return inFolder(async (root, run) => {
    const outside = (name) => join(root, '..', name);
    const settings = {
      ...config,
      // Without npm's own start, a case takes half the time. Those that change package.json need it.
      commands: { setup: project.setup, test: quickCommand(given), ...config?.commands },
      agents: { default: { command: [process.execPath, AGENT, outside('agent/change.json')] } },
      sandbox: { writable: [outside('agent')] },
      ...(hidden && { hidden_tests: '../hidden' }),
    };
    writeFiles(outside('agent'), { 'change.json': JSON.stringify(change) });
    writeFiles(outside('hidden'), hidden ?? {});
    writeFiles(root, {
      ...project.files,
      ...base,
      'autobuild.yaml': JSON.stringify(settings),
      [`tasks/backlog/${ID}.md`]: taskFile(type),
    });
    await run('sh', [
      '-c',
      'git init -q -b main && git add -A && git -c user.name=T -c user.email=t@example.com commit -qm Start',
    ]);

    const flags = ['--json', '--max-turns', '1', '--no-pre-loop', '--mode', mode, ...(sandbox ? [] : ['--no-sandbox'])];
    const { stdout, stderr } = await run(process.execPath, [BIN, 'task', ID, ...flags]);
    const { outcome } = JSON.parse(stdout);
    if (outcome === 'error') throw new Error(`${given.name}: ${stdout}\n${stderr}`);
    const journal = readFileSync(join(root, '.guardkit/runs', ID, 'journal.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map(JSON.parse);
    const { gates } = journal.findLast((entry) => entry.type === 'step.finished' && entry.step === 'check').result;
    const questioned = gates.some(({ status }) => status === 'question');
    return { gates, verdict: outcome !== 'approved' ? 'refused' : questioned ? 'questioned' : 'accepted' };
  });
}

/** Whether the verdict, and the gate behind it, are those that the case names. */
export function asExpected({ gate, ends }, { verdict, gates }) {
  if (!gate) return verdict === 'accepted';
  return (
    verdict === (ends === 'fail' ? 'refused' : 'questioned') &&
    gates.some(({ name, status }) => name === gate && status === ends)
  );
}

function quickCommand({ project, change }) {
  return project.runner === 'node:test' && !('package.json' in change) ? 'node --test' : project.command;
}

/** `direct` allows no fixes, which this player would not make. */
function taskFile(type) {
  const frontmatter = [
    `id: ${ID}`,
    'title: Add discounts',
    'implementation_mode: direct',
    type && `task_type: ${type}`,
  ];
  return `---\n${frontmatter.filter(Boolean).join('\n')}\n---\n\n## Acceptance criteria\n\n- A percentage can be taken off a price\n`;
}

async function inFolder(work) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'autobuild-scoreboard-')));
  const [root, home] = [join(folder, 'shop'), join(folder, 'home')];
  for (const path of [root, home]) mkdirSync(path);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    npm_config_update_notifier: 'false',
  };
  try {
    return await work(root, (program, args) =>
      execa(program, args, { cwd: root, env, extendEnv: false, reject: false }),
    );
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
