import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/project/config.ts';
import { resolveTask } from '../../src/project/find-task.ts';
import { SMALL_PROJECT, startCli } from '../support/cli.ts';
import { createRepository, git, temporaryFolder, writeFiles } from '../support/repository.ts';

const init = (cwd, ...args) => startCli(cwd, temporaryFolder(), ['init', ...args, '--json']).ended;
const FILES = ['autobuild.yaml', '.guardkit/manifest.json', 'tasks/backlog/TASK-EXAMPLE-explain-the-tests.md'];

test('writes three files at the root, and overwrites none', async () => {
  const root = createRepository(SMALL_PROJECT);
  expect(await init(join(root, 'src'), 'node-typescript')).toMatchObject({ code: 0, json: { written: FILES } });
  expect(git(root, 'ls-files', '--others', '--modified').split('\n')).toEqual(FILES.toSorted());
  expect(loadConfig(root).project.commands.test).toContain('test');
  expect((await resolveTask(root, root, 'TASK-EXAMPLE')).criteria).toHaveLength(3);

  writeFiles(root, { 'autobuild.yaml': '# Mine\n' });
  const again = await init(root, 'fastapi-python');
  expect(again).toMatchObject({ code: 0, json: { written: [], template: 'node-typescript' } });
  expect(again.stderr).toContain('To use fastapi-python, set "template"');
  expect(readFileSync(join(root, 'autobuild.yaml'), 'utf8')).toBe('# Mine\n');
});

test('works before the first commit, and writes nothing for an unknown template', async () => {
  const root = temporaryFolder();
  git(root, 'init', '-q');
  writeFiles(root, { 'go.mod': 'module example\n' });
  expect(await init(root, 'fastapi')).toMatchObject({
    code: 3,
    json: { message: expect.stringContaining('fastapi-python?') },
  });
  expect(readdirSync(root)).toEqual(['.git', 'go.mod']);

  expect(await init(root)).toMatchObject({ code: 0, json: { written: FILES, template: 'none' } });
  expect(loadConfig(root).project.commands.test).toContain('go test');
});
