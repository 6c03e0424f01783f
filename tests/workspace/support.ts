import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { openRepository } from '../../src/workspace/repository.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { createRepository, type Files, git, temporaryFolder } from '../support/repository.ts';

export const SANDBOX = { enabled: true, writable: [], docker: false };

export function setEnvironment(variables: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A home, a cache folder and a temp folder of the test's own. */
function isolate() {
  const home = temporaryFolder();
  setEnvironment({
    HOME: home,
    XDG_CACHE_HOME: join(home, '.cache'),
    XDG_CONFIG_HOME: undefined,
    TMPDIR: temporaryFolder(),
  });
  return home;
}

export function projectSettings(changes = {}) {
  const sandbox = { ...SANDBOX, enabled: false };
  return {
    folder: '',
    commands: {},
    copy: [],
    protect: [],
    coverage: { lines: 80, branches: 75 },
    sandbox,
    ...changes,
  };
}

/** A repository whose path has a space and an accent, in an isolated environment. */
export async function createProject(files: Files) {
  const root = createRepository(files, 'my projét');
  const logFolder = temporaryFolder();
  const home = isolate();
  const repository = await openRepository(root);
  const notices: string[] = [];
  const open = (settings = {}) =>
    openWorkspace(repository, projectSettings(settings), {
      runId: 'RUN-1',
      logFolder,
      onNotice: (text) => notices.push(text),
    });
  return { root, home, logFolder, repository, notices, open, base: git(root, 'rev-parse', 'HEAD') };
}

export const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
export const filesAt = (root: string, commit: string) =>
  git(root, 'ls-tree', '-rz', '--name-only', commit).split('\0').filter(Boolean);
export const isKept = (root: string, commit: string) =>
  git(root, 'for-each-ref', '--contains', commit, 'refs/autobuild') !== '';

/** Runs a command that must succeed, and returns its output. */
export async function shell(checkout, command: string, options = {}) {
  const { exitCode, output } = await checkout.run(command, { label: 'test', ...options });
  if (exitCode !== 0) throw new Error(`${command} exited with ${exitCode}: ${output}`);
  return output.trim();
}
