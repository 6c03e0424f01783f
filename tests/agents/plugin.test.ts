import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { createProgram } from '../../src/cli/program.ts';
import { BIN, QUICK_TESTS, SMALL_PROJECT } from '../support/cli.ts';
import { startModelServer } from '../support/model-server.ts';
import { createRepository, git, temporaryFolder, writeFiles } from '../support/repository.ts';
import { sandboxed } from './calls.ts';
import { CLAUDE_CODE, KEY } from './programs.ts';
import { APPROVAL, BUILD, TASK } from './task.ts';

const PLUGIN = fileURLToPath(new URL('../../plugin', import.meta.url));

function claude(args: string[], { cwd, env }: { cwd?: string; env?: object } = {}) {
  const home = temporaryFolder();
  const quiet = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' };
  return execa(CLAUDE_CODE, args, {
    cwd: cwd ?? home,
    env: { PATH: process.env.PATH, HOME: home, ...quiet, ...env },
    extendEnv: false,
    stdin: 'ignore',
  });
}

test.each(['plugin.json', 'marketplace.json'])("Claude Code's validator passes %s, with no warning", async (name) => {
  const { stdout } = await claude(['plugin', 'validate', '--strict', join(PLUGIN, '.claude-plugin', name)]);
  expect(stdout).toContain('Validation passed');
});

test('the plugin has our version, and names only commands and flags that exist', () => {
  const commands = readdirSync(join(PLUGIN, 'commands'));
  expect(commands.sort()).toEqual(['autoloop.md', 'build.md', 'feature-build.md', 'feature-plan.md']);
  const text = ['running.md', ...commands.map((name) => `commands/${name}`)]
    .map((path) => readFileSync(join(PLUGIN, path), 'utf8'))
    .join('\n');
  const known = createProgram().commands.flatMap((command) => [
    command.name(),
    ...command.options.map(({ long }) => long),
  ]);
  const named = text.match(/(?<=`autobuild )\w+|(?<=[` ])--[a-z][a-z-]+(?![a-z-]* autobuild)/g);
  expect(known).toEqual(expect.arrayContaining(named));
  expect(JSON.parse(readFileSync(join(PLUGIN, '.claude-plugin/plugin.json'), 'utf8')).version).toBe(manifest.version);
});

test("a command gives Claude Code its instructions, and a run started from Claude Code's shell is approved", async () => {
  const inner = await startModelServer(...BUILD, { result: APPROVAL });
  const outer = await startModelServer({
    run: `autobuild task TASK-1 --no-pre-loop --json ${sandboxed ? '' : '--no-sandbox'}`,
  });
  const config = { ...QUICK_TESTS, agents: { default: { provider: 'claude', base_url: inner.url } } };
  const root = createRepository({ ...SMALL_PROJECT, ...TASK, 'autobuild.yaml': JSON.stringify(config) });
  const bin = join(dirname(root), 'bin');
  writeFiles(bin, { autobuild: `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n` });

  await claude(
    [
      '--print',
      '/autobuild:feature-build TASK-1',
      '--plugin-dir',
      PLUGIN,
      '--permission-mode',
      'dontAsk',
      '--allowedTools',
      'Bash',
    ],
    {
      cwd: root,
      env: {
        ...outer.offline,
        PATH: `${bin}:${process.env.PATH}`,
        ANTHROPIC_BASE_URL: outer.url,
        ANTHROPIC_API_KEY: KEY,
      },
    },
  );

  expect(outer.requests[0].text).toContain('The user asked for: TASK-1');
  expect(outer.requests[0].text).toContain('it names the flags that answer it');
  expect(outer.requests[1].text).toMatch(/outcome\\": ?\\"approved/);
  expect(git(root, 'show', 'autobuild/TASK-1:src/double.js')).toContain('n * 2');
});
