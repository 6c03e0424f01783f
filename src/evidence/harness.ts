import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type PackageManifest, parseManifest } from '../workspace/toolchains/node.ts';
import type { FileChange } from './change.ts';
import type { Check } from './check.ts';
import { fromBase, type Overlay } from './overlay.ts';

/** What a package.json says about running tests, besides its scripts. */
const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'vitest', 'config', 'workspaces'];
const PYTEST_SECTION = /^\[tool[.:]pytest\b.*(?:\r?\n(?!\[).*)*/gm;
const TEST_SETTING = /^\s*((auto|doc)?tests?|harness|(default-)?members|exclude)\s*=|surefire|skipTests|IsTestProject/;

type Package = PackageManifest & Record<string, unknown>;

/** The files that would run tests in the way that the base did. Empty when the change leaves that alone. */
export async function baseHarness(check: Check, testCommand: string): Promise<Overlay> {
  const { change } = check;
  const overlay = await fromBase(check, [...change.of('harness'), ...(await changedScripts(check, testCommand))]);
  const manifests = change
    .of('manifest')
    .filter(({ path, status }) => status !== 'deleted' && !/lock|\.sum$|\.txt$/.test(path));
  const restore = async (file: FileChange): Promise<void> => {
    const [before, after = ''] = await Promise.all([change.before(file.basePath), change.after(file.path)]);
    const restored = restoreManifest(file, before, after, testCommand);
    if (restored !== undefined) overlay.set(file.path, restored);
  };
  await Promise.all(manifests.map(restore));
  return overlay;
}

/** Each package.json whose scripts for this command changed, with the base's scripts. */
export async function baseScripts({ change }: Check, command: string): Promise<Overlay> {
  const overlay: Overlay = new Map();
  for (const { path, status } of change.of('manifest')) {
    if (status !== 'modified' || posix.basename(path) !== 'package.json') continue;
    const [before = {}, after = {}] = (await Promise.all([change.before(path), change.after(path)])).map((text) =>
      parsePackage(text),
    );
    if (isDeepStrictEqual(testScripts(before, command), testScripts(after, command))) continue;
    overlay.set(path, rewritten({ ...after, scripts: before.scripts }, await change.after(path)));
  }
  return overlay;
}

/** In the file's own layout, because a linter may check that too. */
function rewritten(manifest: Package, original = ''): string {
  return `${JSON.stringify(manifest, null, /^[ \t]+/m.exec(original)?.[0])}\n`;
}

/** Files such as `scripts/test.sh`, which the test command runs. */
async function changedScripts({ context, change }: Check, testCommand: string): Promise<FileChange[]> {
  const candidates = change
    .of('source', 'other')
    .filter(({ basePath, status }) => status !== 'added' && /test|check|\.sh$/i.test(basePath));
  if (candidates.length === 0) return [];
  const { folder } = context.workspace.settings;
  const scripts = testScripts(parsePackage(await change.before(posix.join(folder, 'package.json'))), testCommand);
  const words = [testCommand, ...Object.values(scripts)].flatMap((line) => line.split(/[\s"'=;]+/));
  const paths = new Set(words.map((word) => posix.join(folder, word)));
  return candidates.filter(({ basePath }) => paths.has(basePath));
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
  if (file.path.endsWith('package.json')) return restorePackage(parsePackage(before), after, command);
  if (file.path.endsWith('Makefile')) return /\bmake\b/.test(command) ? before : undefined;
  return [...file.added, ...file.removed].some(({ text }) => TEST_SETTING.test(text)) ? before : undefined;
}

function restorePackage(before: Package, text: string, command: string): string | undefined {
  const after = parsePackage(text);
  const settingsOf = (manifest: Package): object => Object.fromEntries(RUNNER_KEYS.map((key) => [key, manifest[key]]));
  const [old, now] = [before, after].map((manifest) => [settingsOf(manifest), testScripts(manifest, command)]);
  return isDeepStrictEqual(old, now)
    ? undefined
    : rewritten({ ...after, ...settingsOf(before), scripts: before.scripts }, text);
}

/** The scripts that a command leads to, through other scripts and their `pre` and `post` hooks. */
export function testScripts({ scripts = {} }: Package, command: string): Record<string, string> {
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
      visit(String(script));
    }
  };
  visit(command);
  return found;
}

/** With every key, since a runner may keep its settings there. */
export function parsePackage(text = ''): Package {
  return parseManifest(text) as Package;
}
