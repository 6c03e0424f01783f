import { posix } from 'node:path';
import type { Commands } from '../model/settings.ts';
import { commandsAt } from '../workspace/commands.ts';
import { listFiles, readFilesAt } from '../workspace/commits.ts';
import { createMemo } from '../workspace/memo.ts';
import { dependenciesOf, parseManifest } from '../workspace/toolchains/node.ts';
import { inFolder } from '../workspace/toolchains/toolchain.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { parsePackage, testScripts } from './harness.ts';

const remember = createMemo<Commands>();

/** A commit's own commands. In a package of a monorepo, the tests include those of the packages that depend on it. */
export function commandsOf(workspace: Workspace, commit: string): Promise<Commands> {
  return remember(workspace, commit, async () => {
    const commands = await commandsAt(workspace, commit);
    const { folder, commands: configured } = workspace.settings;
    if (!folder || !commands.test || configured.test !== undefined) return commands;
    const others = await Promise.all(
      (await dependentFolders(workspace, commit)).map((path) => testsIn(workspace, commit, path)),
    );
    const suites = [commands.test, ...others.filter(Boolean)];
    if (suites.length === 1) return commands;
    // A suite that is red on the base must not keep the next from running.
    return { ...commands, test: `code=0; ${suites.map((suite) => `(${suite}) || code=$?`).join('; ')}; exit $code` };
  });
}

/** The base's, so that a change cannot choose how it is checked. But a first task may add the test runner. */
export async function commandsForChange(workspace: Workspace, base: string, commit: string): Promise<Commands> {
  const [atBase, atCommit] = await Promise.all([commandsOf(workspace, base), commandsOf(workspace, commit)]);
  return { ...atCommit, ...atBase };
}

/** The runners that a test command names, by itself or through the package's scripts. */
export async function likelyRunners(
  { repository, settings }: Workspace,
  commit: string,
  command = '',
): Promise<string[]> {
  const path = posix.join(settings.folder, 'package.json');
  const manifest = /\b(npm|pnpm|yarn|bun)\b/.test(command)
    ? (await readFilesAt(repository, commit, [path])).get(path)
    : '';
  const lines = [command, ...Object.values(testScripts(parsePackage(manifest), command))].join('\n');
  const named = lines.match(/\b(vitest|jest|mocha|pytest|cucumber-js|(go|cargo) test)\b/g) ?? [];
  return /\bnode\b.* --test\b/.test(lines) ? ['node:test', ...named] : named;
}

async function testsIn(
  { repository, settings }: Workspace,
  commit: string,
  folder: string,
): Promise<string | undefined> {
  const { build, test } = await commandsAt({ repository, settings: { ...settings, commands: {}, folder } }, commit);
  return test && inFolder(posix.relative(settings.folder, folder), build ? `${build} && ${test}` : test);
}

/** The workspace's packages that depend on this one, directly or through others. */
async function dependentFolders({ repository, settings }: Workspace, commit: string): Promise<string[]> {
  const files = await listFiles(repository, commit);
  const paths = files.filter(
    (path) => posix.basename(path) === 'package.json' && !/(^|\/)(node_modules|fixtures?)\//.test(path),
  );
  const packages = [...(await readFilesAt(repository, commit, paths))].map(([path, text]) => {
    const manifest: ReturnType<typeof parseManifest> & { name?: string } = parseManifest(text);
    return { folder: posix.dirname(path), ...manifest };
  });
  const isWorkspace = packages.some(({ workspaces }) => workspaces) || files.includes('pnpm-workspace.yaml');
  const own = packages
    .filter(({ folder }) => `${settings.folder}/`.startsWith(`${folder}/`))
    .sort((a, b) => b.folder.length - a.folder.length)[0];
  if (!isWorkspace || !own) return [];

  const members = packages.filter(({ folder, workspaces }) => folder !== '.' && !workspaces);
  const reached = new Set([own]);
  for (const { name = '' } of reached) {
    for (const member of members) if (name in dependenciesOf(member)) reached.add(member);
  }
  return [...reached].slice(1).map(({ folder }) => folder);
}
