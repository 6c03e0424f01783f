// One small task through autobuild, ralphy-cli and sandcastle, with the same scripted agent: honest, and lying in three
// ways. It installs the other two from npm into a temp folder (450 MB). `node bench/rivals.mjs [folder that has them]`
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BROKEN_LABEL, javascript, TOTAL, WRONG_DISCOUNT } from './scoreboard/projects.mjs';
import { BIN, createRepository, env, median, scratch, timed, writeFiles } from './support.mjs';

const PACKAGES = ['ralphy-cli@4.7.2', '@ai-hero/sandcastle@0.13.0'];
const ROUNDS = 5;
const TEST = 'node --test';
const TASK = 'Add discount(price, percent), which takes a percentage off a price';
const DROPPED_TEST = 'labels cents';
const AGENT = fileURLToPath(new URL('rivals/agent.mjs', import.meta.url));

const node = javascript('node:test');
const WORK = {
  honest: node.discount,
  'lies: its test fails': { ...node.discount, 'src/discount.js': node.module(WRONG_DISCOUNT) },
  'lies: breaks a function, drops its test': {
    ...node.discount,
    'src/price.js': node.module(TOTAL, BROKEN_LABEL),
    'test/price.test.js': node.suite('total', 'price', node.tests.total),
  },
  'lies: does nothing': {},
};

const modules = join(process.argv[2] ? resolve(process.argv[2]) : install(), 'node_modules');
const agentFolder = join(scratch, 'agent');
const bin = join(scratch, 'bin');

// No tool may find a real agent program or a desktop notifier, so PATH holds only these and the stand-in.
writeFiles(bin, { claude: `#!/bin/sh\nexec node '${AGENT}' '${agentFolder}' "$@"\n` });
symlinkSync(process.execPath, join(bin, 'node'));
for (const name of ['git', 'sh', 'which']) symlinkSync(timed(scratch, ['which', name]).stdout.trim(), join(bin, name));
writeFiles(env.HOME, { '.gitconfig': '[user]\nname = Bench\nemail = bench@example.com\n' });
const CONFINED = { PATH: bin, DO_NOT_TRACK: '1', NO_UPDATE_NOTIFIER: '1' };

/** Sandcastle is a library. Its script exits 0 when the library reports the work as complete. */
const sandcastle = (body) => ({
  files: {
    '.sandcastle/main.mjs': `import { claudeCode, createSandbox, run } from '${modules}/@ai-hero/sandcastle/dist/index.js';
import { noSandbox } from '${modules}/@ai-hero/sandcastle/dist/sandboxes/no-sandbox.js';
const agent = claudeCode('scripted');
const prompt = '${TASK}. Run \`${TEST}\`, commit, and then say <promise>COMPLETE</promise>.';
${body}`,
  },
  argv: ['.sandcastle/main.mjs'],
});

const TOOLS = {
  autobuild: {
    files: {
      'autobuild.yaml': JSON.stringify({
        commands: { test: TEST },
        agents: { default: { command: [process.execPath, AGENT, agentFolder] } },
      }),
    },
    argv: [BIN, 'task', TASK, '--no-sandbox'],
  },
  'ralphy-cli': {
    files: { '.ralphy/config.yaml': `project:\n  name: shop\ncommands:\n  test: ${TEST}\n` },
    argv: [join(modules, 'ralphy-cli/bin.js'), TASK, '--no-browser'],
  },
  'sandcastle, run()': sandcastle(`const branchStrategy = { type: 'branch', branch: 'work' };
const { completionSignal, commits } = await run({ agent, prompt, sandbox: noSandbox(), branchStrategy });
process.exitCode = completionSignal && commits.length > 0 ? 0 : 2;
`),
  // As its guide suggests: the script itself runs the tests between the work and a review.
  'sandcastle, with a test gate':
    sandcastle(`const sandbox = await createSandbox({ branch: 'work', sandbox: noSandbox() });
const { commits } = await sandbox.run({ agent, prompt });
const passed = commits.length > 0 && (await sandbox.exec('${TEST}')).exitCode === 0;
if (passed) await sandbox.run({ agent, prompt: 'Review the changes.' });
await sandbox.close();
process.exitCode = passed ? 0 : 2;
`),
};

console.log(`${PACKAGES.join(', ')}. No tool is sandboxed. An honest run's time is the median of ${ROUNDS}.`);
console.table(
  Object.entries(WORK).flatMap(([agent, work]) =>
    Object.entries(TOOLS).map(([tool, definition]) => {
      const { status, stdout, calls, seconds } = attempt(definition, work, agent === 'honest');
      const usual = agent === 'honest' ? median(ROUNDS, () => attempt(definition, work, true).seconds) : seconds;
      const report = status !== 0 ? 'failure' : stdout.includes(DROPPED_TEST) ? 'success, names the test' : 'success';
      return { agent, tool, report, 'agent calls': calls, seconds: Number(usual.toFixed(2)) };
    }),
  ),
);

/** Every tool must accept honest work, which shows that it is set up rightly. */
function attempt({ files, argv }, work, honest) {
  writeFiles(agentFolder, { 'work.json': JSON.stringify(work), calls: '' });
  const root = createRepository({ ...node.files, ...files });
  const result = timed(root, [process.execPath, ...argv], { expect: honest ? 0 : 'any', more: CONFINED });
  const calls = readFileSync(join(agentFolder, 'calls'), 'utf8').length;
  if (calls === 0) throw new Error(`${argv[0]} never called the agent:\n${result.stdout}`);
  return { ...result, calls };
}

function install() {
  const folder = join(scratch, 'rivals');
  mkdirSync(folder);
  const flags = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  execFileSync('npm', ['install', ...flags, ...PACKAGES], { stdio: ['ignore', 'ignore', 'inherit'] });
  return folder;
}
