import { rmSync } from 'node:fs';
import type { Commands } from '../model/settings.ts';
import { CONFIG_FILE, loadConfig } from '../project/config.ts';
import { MANIFEST_FILE, NO_TEMPLATE, readManifest } from '../project/manifest.ts';
import { configText, EXAMPLE_FILE, EXAMPLE_ID, EXAMPLE_TASK } from '../project/starter-files.ts';
import { indexTasks } from '../project/task-index.ts';
import { findTemplate, templateNames } from '../project/templates.ts';
import { createFile } from '../project/text-file.ts';
import { MARKS, plain } from '../views/style.ts';
import { commandsAt } from '../workspace/commands.ts';
import { resolveCommit } from '../workspace/commits.ts';
import { openUsersRepository, type Repository } from '../workspace/repository.ts';
import { scratchPath } from '../workspace/scratch.ts';
import { snapshotUserCheckout } from '../workspace/snapshot.ts';
import { type CommonFlags, printResult } from './output.ts';

export async function run(template: string | undefined, flags: CommonFlags): Promise<number> {
  const repository = await openUsersRepository(process.cwd());
  const { root } = repository;
  if (template !== undefined) findTemplate(root, template);
  const manifest = readManifest(root);
  const commands = await commandsOf(repository);

  const files = new Map([[CONFIG_FILE, configText(commands)]]);
  // A new manifest would hide the template that `.claude/manifest.json` names.
  if (template ?? !manifest?.template)
    files.set(MANIFEST_FILE, `${JSON.stringify({ template: template ?? NO_TEMPLATE }, null, 2)}\n`);
  if (!indexTasks(root).standing(EXAMPLE_ID)) files.set(EXAMPLE_FILE, EXAMPLE_TASK);
  const written = [...files].filter(([path, text]) => createFile(root, path, text)).map(([path]) => path);
  const kept = [...files.keys()].filter((path) => !written.includes(path));

  const inUse = readManifest(root)?.template ?? NO_TEMPLATE;
  const lines = [
    ...written.map((path) => `${MARKS.pass} Wrote ${path}`),
    ...kept.map((path) => `${MARKS.unknown} Kept your ${path}`),
    '',
    plain(describeCommands(commands)),
    plain(describeTemplate(root, inUse, template)),
    '',
    `Next: autobuild doctor, then autobuild task ${EXAMPLE_ID}`,
  ];
  printResult(flags, lines.join('\n'), { outcome: 'done', written, kept, commands, template: inUse });
  return 0;
}

/** From the files as they are now, committed or not. The configuration is the root's, so the commands are too. */
async function commandsOf(repository: Repository): Promise<Commands> {
  const settings = { ...loadConfig(repository.root).project, folder: '' };
  const hasCommit = await resolveCommit(repository, 'HEAD');
  return commandsAt({ repository, settings }, await (hasCommit ? snapshotUserCheckout : treeOfNewFiles)(repository));
}

/** Before the first commit there may be no `.gitignore` either, so this takes only the levels that detection reads. */
async function treeOfNewFiles(repository: Repository): Promise<string> {
  const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', ':(glob)*', ':(glob)*/*'];
  const index = scratchPath();
  try {
    await repository.git(['update-index', '--add', '--remove', '-z', '--stdin'], {
      index,
      input: await repository.git(list),
    });
    return await repository.git(['write-tree'], { index });
  } finally {
    rmSync(index, { force: true });
  }
}

function describeCommands(commands: Commands): string {
  const lines = Object.entries(commands).flatMap(([name, command]) =>
    command ? `  ${name.padEnd(10)}${command}` : [],
  );
  if (!commands.test) lines.push(`  No test command was found. Set commands.test in ${CONFIG_FILE} once there is one.`);
  return ['Commands:', ...lines].join('\n');
}

function describeTemplate(root: string, inUse: string, wanted: string | undefined): string {
  const change = `set "template" in ${MANIFEST_FILE}`;
  if (wanted !== undefined && wanted !== inUse) return `Template: still ${inUse}. To use ${wanted}, ${change}.`;
  if (inUse !== NO_TEMPLATE) return `Template: ${inUse}`;
  return `Template: none. To show the player patterns, ${change} to one of: ${templateNames(root).join(', ')}.`;
}
