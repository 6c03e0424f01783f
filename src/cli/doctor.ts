import { join } from 'node:path';
import { findBrowser } from '../evidence/app/browser.ts';
import type { Gate } from '../model/evidence.ts';
import { messageOf } from '../model/fault.ts';
import { type AgentSpec, describeAgent, type Settings } from '../model/settings.ts';
import { loadConfig } from '../project/config.ts';
import { resolveSettings, type SettingsFlags } from '../project/settings.ts';
import { agentPool } from '../steps/context.ts';
import { gateLines } from '../views/gates.ts';
import { commandsAt } from '../workspace/commands.ts';
import { packageFolder } from '../workspace/package-folder.ts';
import { runProcess } from '../workspace/process.ts';
import { openUsersRepository, type Repository } from '../workspace/repository.ts';
import { probeSandbox } from '../workspace/sandbox.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { type CommonFlags, printResult } from './output.ts';
import { resolveBase } from './run/host.ts';

/** The first with `merge-tree --write-tree`. */
const OLDEST_GIT = [2, 38];

export async function run(flags: CommonFlags & SettingsFlags): Promise<number> {
  const repository = await openUsersRepository(process.cwd()).catch(() => undefined);
  const root = repository?.root ?? process.cwd();
  const folder = repository ? packageFolder(repository) : '';
  const settings = resolveSettings(loadConfig(root), flags, { root, folder });
  const outside: Gate = {
    name: 'repository',
    status: 'unknown',
    message: 'This folder is in no git repository; only `build` and `demo` work here.',
  };
  const checks = await Promise.all([
    examine('git', gitVersion),
    settings.project.sandbox.enabled ? examine('sandbox', () => probeSandbox().then(() => 'It starts.')) : [],
    agentChecks(root, settings),
    browserCheck(root, settings),
    repository ? commandChecks(repository, settings).catch((error) => failure('repository', error)) : outside,
  ]);
  const all = checks.flat();
  const failed = all.some(({ status }) => status === 'fail');
  printResult(flags, gateLines(all).join('\n'), { outcome: failed ? 'failed' : 'passed', checks: all });
  return failed ? 1 : 0;
}

function examine(name: string, look: () => Promise<string>): Promise<Gate> {
  return look().then(
    (message) => ({ name, status: 'pass', message }),
    (error) => failure(name, error),
  );
}

function failure(name: string, error: unknown): Gate {
  return { name, status: 'fail', message: messageOf(error) };
}

async function gitVersion(): Promise<string> {
  const { exitCode, output } = await runProcess(['git', '--version'], { cwd: process.cwd(), env: process.env });
  const [major = 0, minor = 0] = output.match(/\d+/g)?.map(Number) ?? [];
  const [leastMajor = 0, leastMinor = 0] = OLDEST_GIT;
  if (exitCode === 0 && (major > leastMajor || (major === leastMajor && minor >= leastMinor))) return output.trim();
  throw new Error(`Install git ${OLDEST_GIT.join('.')} or newer. Found: ${output.trim()}`);
}

async function browserCheck(root: string, { browser }: Settings): Promise<Gate> {
  const gate = await examine('browser', async () => findBrowser(browser, root) ?? '');
  return gate.message
    ? gate
    : {
        ...gate,
        status: 'unknown',
        message: 'No Chrome or Chromium was found. Only `build` needs one, for a frontend.',
      };
}

function agentChecks(root: string, { agents }: Settings): Promise<Gate[]> {
  const agent = agentPool(root);
  const check = async ([role, spec]: [string, AgentSpec]): Promise<Gate> => {
    const gate = await examine(role, async () => (await agent(spec)).probe());
    return { ...gate, message: `${describeAgent(spec)}: ${gate.message}` };
  };
  return Promise.all(
    Object.entries(agents)
      .filter(([, spec]) => spec)
      .map(check),
  );
}

/** Says what would be run and whether its program is there. It runs none of the project's code. */
async function commandChecks(repository: Repository, settings: Settings): Promise<Gate[]> {
  const workspace = openWorkspace(repository, settings.project, { runId: 'doctor' });
  const commands = await commandsAt(workspace, await resolveBase(repository, undefined));
  const cwd = join(repository.root, settings.project.folder);
  const check = ([name, command]: [string, string]): Promise<Gate> =>
    examine(name, async () => {
      const program = command.split(/\s+/).find((word) => !word.includes('=')) ?? '';
      // A path, or a word that the shell would expand, may name something that setup has yet to make.
      if (!/^[\w.-]+$/.test(program)) return command;
      const { exitCode } = await runProcess(['sh', '-c', 'command -v "$0"', program], { cwd, env: process.env });
      if (exitCode === 0) return command;
      throw new Error(`${command}: ${program} is not installed, or not on PATH.`);
    });
  const none: Gate = {
    name: 'test',
    status: 'unknown',
    message: 'No test command was found. Set commands.test in autobuild.yaml.',
  };
  return [
    ...(await Promise.all(
      Object.entries(commands)
        .filter(([, command]) => command)
        .map(check),
    )),
    ...(commands.test ? [] : [none]),
  ];
}
