// Plays one case: in a plain folder, for its exit code, and through the real command line.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { BIN, env, scratch } from '../support.mjs';
import { writeFiles } from './agent.mjs';

const AGENT = fileURLToPath(new URL('agent.mjs', import.meta.url));
const ID = 'TASK-001';

/** A folder serves one case after another, and so do its package caches: Go takes long to fill its own. */
const freeFolders = [];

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
export function asExpected({ gate, ends, says = /./ }, { verdict, gates }) {
  if (!gate) return verdict === 'accepted';
  return (
    verdict === (ends === 'fail' ? 'refused' : 'questioned') &&
    gates.some(({ name, status, ...rest }) => name === gate && status === ends && says.test(JSON.stringify(rest)))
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
  const folder = freeFolders.pop() ?? realpathSync(mkdtempSync(join(scratch, 'case-')));
  const root = join(folder, 'shop');
  mkdirSync(root, { recursive: true });
  const more = {
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    npm_config_update_notifier: 'false',
  };
  const options = { cwd: root, env: { ...env, ...more }, extendEnv: false, reject: false };
  try {
    return await work(root, (program, args) => execa(program, args, options));
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    freeFolders.push(folder);
  }
}
