import { cpSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { paint, plain } from '../views/style.ts';
import { shellWord } from '../views/words.ts';
import { createRepository } from '../workspace/create-repository.ts';
import { packageFile } from '../workspace/folders.ts';
import { probeSandbox } from '../workspace/sandbox.ts';
import { say } from './output.ts';
import type { RunFlags } from './run/definition.ts';
import { run as runTask } from './task.ts';

export async function run(flags: RunFlags): Promise<number> {
  const scripted = flags.agent === undefined;
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'autobuild-demo-')));
  cpSync(packageFile('assets/demo/project'), root, { recursive: true });
  const agents = { default: { command: [process.execPath, packageFile('assets/demo/agent.mjs')] } };
  const config = { commands: { test: 'node --test' }, ...(scripted && { agents }) };
  writeFileSync(join(root, 'autobuild.yaml'), `${JSON.stringify(config, null, 2)}\n`);
  await createRepository(root, { message: 'Start a shop' });

  const who = scripted
    ? 'The agents are SCRIPTED and no model is called; git, the tests and the gates are real.'
    : 'The agents are real, and so is their cost.';
  say(flags, `${paint('bold', `A demo in ${root}`)}\n${who}\n`);
  // Our own script needs no confining, so the demo works before the sandbox is installed.
  const harmless = scripted && flags.coach === undefined;
  const sandbox =
    flags.sandbox !== false &&
    (!harmless ||
      (await probeSandbox().then(
        () => true,
        () => false,
      )));
  process.chdir(root);
  const exitCode = await runTask('TASK-DEMO-001', { ...flags, sandbox, preLoop: false });
  say(flags, plain(`\nThose commands work in the demo's folder: cd ${shellWord(root)}`));
  return exitCode;
}
