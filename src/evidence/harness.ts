import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Change, FileChange } from './change.ts';

/** What a package.json says about running tests, besides its scripts. */
const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'vitest', 'config', 'workspaces'];
const PYTEST_SECTION = /^\[tool[.:]pytest\b.*(?:\r?\n(?!\[).*)*/gm;
const TEST_SETTING = /^\s*((auto|doc)?tests?|harness|(default-)?members|exclude)\s*=|surefire|skipTests|IsTestProject/;

const packageSchema = z.looseObject({ scripts: z.record(z.string(), z.string()).optional() });
type Package = z.infer<typeof packageSchema>;

/** Files to lay over a checkout. One without content is taken away. */
export type Overlay = Map<string, string | Buffer | undefined>;

/** The files that would run tests in the way that the base did. Empty when the change leaves that alone. */
export async function baseHarness(change: Change, testCommand: string): Promise<Overlay> {
  const overlay: Overlay = new Map();
  const scripts = (await Promise.all(change.of('source', 'other').length > 0 ? [change.before('package.json')] : []))
    .map((text) => testScripts(parsePackage(text), testCommand))
    .flatMap((found) => Object.values(found));
  const words = new Set(
    [testCommand, ...scripts].flatMap((line) => line.split(/[\s"'=;]+/)).map((word) => word.replace(/^\.\//, '')),
  );

  const restore = async (file: FileChange): Promise<void> => {
    if (
      file.kind === 'harness' ||
      (file.kind !== 'test' && words.has(file.basePath) && /test|check|\.sh$/i.test(file.basePath))
    ) {
      overlay.set(file.path, undefined);
      if (file.status !== 'added') overlay.set(file.basePath, await change.before(file.basePath));
    } else if (file.kind === 'manifest' && !/lock|\.sum$|\.txt$/.test(file.path) && file.status !== 'deleted') {
      const [before, after] = await Promise.all([change.before(file.basePath), change.after(file.path)]);
      const restored = restoreManifest(file, before, after ?? '', testCommand);
      if (restored !== undefined) overlay.set(file.path, restored);
    }
  };
  await Promise.all(change.files.map(restore));
  return overlay;
}

/** The new manifest with the base's test settings, so that new dependencies still work. Undefined if they are the same. */
function restoreManifest(
  file: FileChange,
  before: string | undefined,
  after: string,
  command: string,
): string | undefined {
  if (/(pyproject\.toml|setup\.cfg)$/.test(file.path)) {
    const [old, now] = [before ?? '', after].map((text) => (text.match(PYTEST_SECTION) ?? []).join('\n').trim());
    return old === now ? undefined : `${after.replace(PYTEST_SECTION, '')}\n${old}\n`;
  }
  if (before === undefined) return undefined;
  if (file.path.endsWith('package.json')) return restorePackage(parsePackage(before), parsePackage(after), command);
  if (file.path.endsWith('Makefile')) return /\bmake\b/.test(command) ? before : undefined;
  return [...file.added, ...file.removed].some(({ text }) => TEST_SETTING.test(text)) ? before : undefined;
}

function restorePackage(before: Package, after: Package, command: string): string | undefined {
  const settingsOf = (manifest: Package): object => Object.fromEntries(RUNNER_KEYS.map((key) => [key, manifest[key]]));
  const [old, now] = [before, after].map((manifest) => [settingsOf(manifest), testScripts(manifest, command)]);
  return isDeepStrictEqual(old, now)
    ? undefined
    : JSON.stringify({ ...after, ...settingsOf(before), scripts: before.scripts });
}

/** The scripts that a command leads to, through other scripts and their `pre` and `post` hooks. */
function testScripts({ scripts = {} }: Package, command: string): Record<string, string> {
  const found: Record<string, string> = {};
  const visit = (line: string): void => {
    const words = line.split(/[^\w:*.-]+/);
    for (const [name, script] of Object.entries(scripts)) {
      const called = words.some(
        (word) =>
          [word, `pre${word}`, `post${word}`].includes(name) ||
          (word.endsWith(':*') && name.startsWith(word.slice(0, -1))),
      );
      if (!called || name in found) continue;
      found[name] = script;
      visit(script);
    }
  };
  visit(command);
  return found;
}

/** A manifest that cannot be read says nothing about tests. The setup gate is the one to complain. */
function parsePackage(text: string | undefined): Package {
  try {
    return packageSchema.parse(JSON.parse(text?.trim() ?? '{}'));
  } catch {
    return {};
  }
}
