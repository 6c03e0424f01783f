import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BY_COST, loopArgs, loopProject, MEASURED, work } from '../loop/project.ts';
import { until } from '../support/cli.ts';
import { missing } from '../support/programs.ts';
import { writeFiles } from '../support/repository.ts';
import { inTerminal } from '../support/terminal.ts';

test.skipIf(missing('tmux', '-V'))('a loop opens its report at a terminal, and nowhere else', async () => {
  const project = loopProject(MEASURED, [{ 'src/work.js': work(50) }], {}, { commands: { test: 'true' } });
  const opened = join(project.folder, 'opened');
  const opener = `#!/bin/sh\necho "$1" >> '${opened}'\n`;
  writeFiles(project.folder, { 'bin/xdg-open': opener, 'bin/open': opener });
  vi.stubEnv('PATH', `${project.folder}/bin:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const args = loopArgs('optimize', ['halve it'], ...BY_COST, '--max-iterations', '1');

  await inTerminal(project, args).sees(/The report is .*report.html[\s\S]*exit 0/);
  await until(() => existsSync(opened) && readFileSync(opened, 'utf8'));
  expect((await project.run(...args, '--resume')).text).not.toContain('The report is');
  expect(readFileSync(fileURLToPath(readFileSync(opened, 'utf8').trim()), 'utf8')).toContain('100 → 50, +50.0%');
});
