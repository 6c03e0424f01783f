import { posix } from 'node:path';
import type { Commands } from '../../model/settings.ts';
import { shellQuote } from '../shell.ts';
import { inFolder, type ProjectFolder, pathFrom, type Toolchain } from './toolchain.ts';

export interface PackageManifest {
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  workspaces?: string[] | { packages?: string[] };
  packageManager?: string;
}

type Manager = 'npm' | 'pnpm' | 'yarn' | 'bun';

const LOCKFILES: [string, Manager][] = [
  ['pnpm-lock.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
  ['package-lock.json', 'npm'],
  ['npm-shrinkwrap.json', 'npm'],
  ['bun.lock', 'bun'],
  ['bun.lockb', 'bun'],
];
const RUN_BINARY: Record<Manager, string> = {
  npm: 'npx --no-install',
  pnpm: 'pnpm exec',
  yarn: 'yarn run',
  bun: 'bun run',
};
const RUNNER_COMMANDS = { vitest: 'vitest run', jest: 'jest', mocha: 'mocha' };
const TEST_FILE = /(\.test\.[cm]?js$)|(^test\/.*\.[cm]?js$)/;

export const node: Toolchain = { manifest: /^package\.json$/, detect, looseTests };

/** A manifest that cannot be read counts as empty: the package manager will say what is wrong with it. */
export function parseManifest(text: string): PackageManifest {
  try {
    return Object(JSON.parse(text.trim()));
  } catch {
    return {};
  }
}

export function dependenciesOf(manifest: PackageManifest): Record<string, string> {
  return { ...manifest.dependencies, ...manifest.devDependencies, ...manifest.optionalDependencies };
}

async function detect(folder: ProjectFolder): Promise<Commands> {
  const manifests = (await folder.read(folder.upwards.map((up) => `${up}/package.json`))).map(parseManifest);
  const level = await workspaceLevel(folder, manifests);
  const [top = '.', own = {}, root = {}] = [folder.upwards[level], manifests[0], manifests[level]];
  const manager = managerOf(folder, top, root);
  const isWorkspace = Boolean(root.workspaces) || folder.has(`${top}/pnpm-workspace.yaml`);
  const dependencies = { ...dependenciesOf(root), ...dependenciesOf(own) };
  const scripts = Object.fromEntries(Object.entries(own.scripts ?? {}).filter(([, text]) => isReal(text)));

  const script = (...names: string[]): string | undefined => {
    const name = names.find((candidate) => scripts[candidate]);
    const isBuiltIn = manager !== 'bun' && (name === 'test' || name === 'start');
    return name && (isBuiltIn ? `${manager} ${name}` : `${manager} run ${name}`);
  };
  const tamed = (name: string, alternatives: string[], tame: (text: string) => string): string | undefined => {
    const text = scripts[name];
    const isTame = (candidate: string): boolean => withCalled(scripts, candidate).every((part) => tame(part) === part);
    if (text === undefined || isTame(name)) return script(name);
    const inlined = inlineCalled(scripts, text);
    return script(...alternatives.filter(isTame)) ?? `npm exec -c ${shellQuote(tame(inlined))}`;
  };
  const binary = (command: string | false | undefined): string | undefined =>
    command ? `${RUN_BINARY[manager]} ${command}` : undefined;
  const inMembers = async (name: string): Promise<string | undefined> =>
    isWorkspace && level === 0 && (await someMemberHas(folder, name)) ? runInMembers(folder, manager, name) : undefined;

  const runner = Object.entries(RUNNER_COMMANDS).find(([name]) => name in dependencies)?.[1];
  const needsInstall = isWorkspace || Object.keys(dependencies).length > 0;
  return {
    setup: needsInstall ? inFolder(top, installCommand(folder, top, manager)) : undefined,
    build: script('build') ?? (await inMembers('build')),
    test:
      tamed('test', ['test:ci', 'test:run', 'test:once'], withoutWatching) ??
      (await inMembers('test')) ??
      binary(runner),
    lint: tamed('lint', ['lint:check', 'lint:ci'], withoutRewriting),
    typecheck:
      tamed('typecheck', [], withoutWatching) ??
      script('type-check', 'check-types', 'check:types') ??
      binary(folder.has('tsconfig.json') && 'typescript' in dependencies && 'tsc --noEmit'),
    start: script('start'),
  };
}

async function looseTests(folder: ProjectFolder): Promise<string | undefined> {
  return folder.files.some((path) => TEST_FILE.test(path) && !path.includes('node_modules/'))
    ? 'node --test'
    : undefined;
}

/** How many folders up the workspace that this package belongs to has its root; 0 when it stands alone. */
async function workspaceLevel(folder: ProjectFolder, manifests: PackageManifest[]): Promise<number> {
  for (const [level, up] of folder.upwards.entries()) {
    const declared = manifests[level]?.workspaces;
    if (folder.has(`${up}/pnpm-workspace.yaml`)) return level;
    if (!declared) continue;
    if (level === 0) return level;
    const { default: picomatch } = await import('picomatch');
    const members = (Array.isArray(declared) ? declared : (declared.packages ?? [])).filter(
      (glob) => !glob.startsWith('!'),
    );
    if (members.some((glob) => picomatch.isMatch(pathFrom(up, folder), posix.join(glob, '.')))) return level;
  }
  return 0;
}

function managerOf(folder: ProjectFolder, top: string, root: PackageManifest): Manager {
  const declared = LOCKFILES.find(([, manager]) => String(root.packageManager).startsWith(`${manager}@`));
  const locked = LOCKFILES.find(([file]) => folder.has(`${top}/${file}`));
  return (declared ?? locked)?.[1] ?? (folder.has(`${top}/pnpm-workspace.yaml`) ? 'pnpm' : 'npm');
}

function installCommand(folder: ProjectFolder, top: string, manager: Manager): string {
  const locked = LOCKFILES.some(([file, owner]) => owner === manager && folder.has(`${top}/${file}`));
  if (manager === 'npm') return locked ? 'npm ci' : 'npm install --no-package-lock';
  if (!locked) return `${manager} install`;
  return `${manager} install ${manager === 'yarn' && folder.has(`${top}/.yarnrc.yml`) ? '--immutable' : '--frozen-lockfile'}`;
}

async function someMemberHas(folder: ProjectFolder, name: string): Promise<boolean> {
  const texts = await folder.read(folder.files.filter((path) => path.endsWith('/package.json')));
  return texts.some((text) => isReal(parseManifest(text).scripts?.[name]));
}

function runInMembers(folder: ProjectFolder, manager: Manager, name: string): string {
  if (manager === 'pnpm') return `pnpm --recursive run ${name}`;
  if (manager === 'bun') return `bun run --filter '*' ${name}`;
  if (manager === 'yarn' && folder.has('.yarnrc.yml')) return `yarn workspaces foreach --all --topological run ${name}`;
  // Yarn 1 stops at a member without the script, and npm runs scripts just as well on what Yarn installed.
  return `npm run ${name} --workspaces --if-present`;
}

/** `npm init` writes a test script that only complains. */
function isReal(script: unknown): boolean {
  return typeof script === 'string' && script.trim() !== '' && !script.includes('no test specified');
}

const CALL = /\b(?:npm|pnpm|yarn|bun) (?:run(?:-script)? )?([\w:.-]+)(?: --(?= ))?/g;

/** A script's text and those of the scripts that it calls. */
function withCalled(scripts: Record<string, string>, name: string): string[] {
  const text = scripts[name];
  return text === undefined ? [] : [text, inlineCalled(scripts, text)];
}

function inlineCalled(scripts: Record<string, string>, text: string, depth = 3): string {
  return text.replace(CALL, (call, name: string) =>
    depth > 0 && Object.hasOwn(scripts, name) ? inlineCalled(scripts, scripts[name] ?? '', depth - 1) : call,
  );
}

function withoutWatching(script: string): string {
  return script
    .replace(/\bvitest (watch|dev)\b/g, 'vitest run')
    .replace(/ --watch(All)?(=true)?(?= (?!false)|$)/g, '')
    .replace(/(\b(?:mocha|vitest|ava|tsc)\b[^&|;]*?) -w(?= |$)/g, '$1');
}

function withoutRewriting(script: string): string {
  return script
    .replace(/(\bprettier\b[^&|;]*?) (--write|-w)(?= |$)/g, '$1 --check')
    .replace(/ --(fix|write|apply|apply-unsafe|unsafe)(?= |$)/g, '');
}
