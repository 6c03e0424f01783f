import { dirname } from 'node:path';
import type { Commands } from '../../model/settings.ts';
import { findExecutable } from '../executable.ts';
import { shellQuote } from '../shell.ts';
import { inFolder, type ProjectFolder, type Toolchain } from './toolchain.ts';

interface Pyproject {
  project?: {
    dependencies?: string[];
    'optional-dependencies'?: Record<string, string[]>;
    dynamic?: string[];
    scripts?: object;
    'entry-points'?: object;
  };
  'dependency-groups'?: Record<string, unknown[]>;
  tool?: Record<string, object | undefined>;
}

/** What pip would have to install. */
interface Needs {
  /** Its arguments, apart from the project itself. */
  args: string[];
  requirements: string[];
  /** The project as an argument, when it is a package. */
  project?: string;
  /** Whether it works only once installed: it has entry points, or a build script that we cannot read. */
  mustInstall: boolean;
}

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/;
const REQUIREMENTS = /^(requirements([-_/](dev|tests?|testing|base))?|(dev|test)[-_]requirements)\.txt$/;
const DEVELOPMENT = /^(dev|develop|tests?|testing)$/;

export const python: Toolchain = {
  manifest: /^(pyproject\.toml|setup\.py|setup\.cfg|requirements[\w-]*\.txt)$/,
  detect,
  looseTests: testWithoutInstall,
};

async function detect(folder: ProjectFolder): Promise<Commands> {
  const requirementFiles = folder.files.filter((path) => REQUIREMENTS.test(path));
  const [toml = '', ...lists] = await folder.read(['pyproject.toml', ...requirementFiles]);
  const pyproject = await parsePyproject(toml);
  const needs = needsOf(folder, pyproject, requirementFiles, lists);
  const uvRoot = folder.upwards.find((up) => folder.has(`${up}/uv.lock`));
  if (uvRoot !== undefined && toml) return withUv(folder, uvRoot, pyproject, needs);

  const isAtHand = (requirement: string): boolean =>
    nameOf(requirement) === 'pytest' && findExecutable('pytest') !== undefined;
  if (!needs.mustInstall && needs.requirements.every(isAtHand)) return { test: await testWithoutInstall(folder) };
  return withPip(folder, pyproject, needs);
}

function withUv(folder: ProjectFolder, root: string, pyproject: Pyproject, needs: Needs): Commands {
  const extras = extrasOf(pyproject).map((extra) => ` --extra ${extra}`);
  const isWorkspace = root !== '.' || 'workspace' in (pyproject.tool?.uv ?? {});
  const pytest = declares(needs, 'pytest') ? 'pytest' : '--with pytest python -m pytest';
  return {
    setup: inFolder(root, `uv sync --locked${isWorkspace ? ' --all-packages' : ''}${extras.join('')}`),
    test: hasTests(folder, needs) ? `uv run --no-sync ${pytest}` : undefined,
    ...checkers(folder, pyproject, needs, 'uv run --no-sync'),
  };
}

function withPip(folder: ProjectFolder, pyproject: Pyproject, needs: Needs): Commands {
  const install = '.venv/bin/python -m pip install --quiet';
  const tested = hasTests(folder, needs);
  const steps = [
    // What the machine has installed counts, so that one that is offline can still do its best.
    'python3 -m venv --system-site-packages .venv',
    needs.args.length > 0 && `${install} ${needs.args.map(shellQuote).join(' ')}`,
    needs.project && `{ ${install} -e ${needs.project} || ${install} --no-build-isolation -e ${needs.project}; }`,
    tested && !declares(needs, 'pytest') && `${install} pytest`,
  ];
  return {
    setup: steps.filter(Boolean).join(' && '),
    test: tested ? `${needs.project ? '' : importPath(folder, [])}.venv/bin/python -m pytest` : undefined,
    ...checkers(folder, pyproject, needs, '.venv/bin/python -m'),
  };
}

/** Only checkers that the project both configures and installs. */
function checkers(folder: ProjectFolder, pyproject: Pyproject, needs: Needs, run: string): Commands {
  const uses = (tool: string, ...files: string[]): boolean =>
    declares(needs, tool) && (pyproject.tool?.[tool] !== undefined || files.some((file) => folder.has(file)));
  const mypyTarget = 'files' in (pyproject.tool?.mypy ?? {}) ? '' : ' .';
  const flake8 = uses('flake8', '.flake8') ? `${run} flake8 --extend-exclude .venv` : undefined;
  return {
    lint: uses('ruff', 'ruff.toml', '.ruff.toml') ? `${run} ruff check --no-fix` : flake8,
    typecheck: uses('mypy', 'mypy.ini', '.mypy.ini') ? `${run} mypy${mypyTarget}` : undefined,
  };
}

async function testWithoutInstall(folder: ProjectFolder): Promise<string | undefined> {
  const tests = folder.files.filter((path) => TEST_FILE.test(path));
  if (tests.length === 0) return undefined;
  const pytest = findExecutable('pytest');
  // A pytest that belongs to another Python than the first on PATH can only be called by name.
  if (pytest && dirname(pytest) !== dirname(findExecutable('python3') ?? ''))
    return `${importPath(folder, ['.'])}pytest`;
  const texts = pytest ? [''] : await folder.read(tests.slice(0, 20));
  if (!texts.every((text) => /\bunittest\b/.test(text) && !/\bpytest\b/.test(text))) {
    return `${importPath(folder, [])}python3 -m pytest`;
  }
  const start = dirname(tests[0] ?? '');
  const isFound = start === '.' || folder.has(`${start}/__init__.py`);
  return `${importPath(folder, [])}python3 -m unittest discover${isFound ? '' : ` -s ${shellQuote(start)}`}`;
}

/** Lets tests import a project that is not installed. */
function importPath(folder: ProjectFolder, folders: string[]): string {
  const all = folder.files.some((path) => /^src\/.*\.py$/.test(path)) ? [...folders, 'src'] : folders;
  return all.length > 0 ? `PYTHONPATH=${all.join(':')}:$PYTHONPATH ` : '';
}

function needsOf(folder: ProjectFolder, pyproject: Pyproject, requirementFiles: string[], lists: string[]): Needs {
  const { project, tool } = pyproject;
  const extras = extrasOf(pyproject);
  const grouped = Object.entries(pyproject['dependency-groups'] ?? {})
    .flatMap(([name, members]) => (DEVELOPMENT.test(name) ? members : []))
    .filter((member) => typeof member === 'string');
  const listed = lists
    .flatMap((text) => text.split('\n').map((line) => line.replace(/#.*/, '').trim()))
    .filter(Boolean);
  const ofExtras = extras.flatMap((extra) => project?.['optional-dependencies']?.[extra] ?? []);
  const isOpaque = folder.has('setup.py') || tool?.poetry !== undefined;
  const target = shellQuote(extras.length > 0 ? `.[${extras.join(',')}]` : '.');
  return {
    args: [...requirementFiles.flatMap((file) => ['-r', file]), ...grouped],
    requirements: [...listed, ...grouped, ...ofExtras, ...(project?.dependencies ?? [])],
    project: project || isOpaque ? target : undefined,
    mustInstall: isOpaque || Boolean(project?.scripts ?? project?.['entry-points'] ?? project?.dynamic),
  };
}

function extrasOf(pyproject: Pyproject): string[] {
  return Object.keys(pyproject.project?.['optional-dependencies'] ?? {}).filter((name) => DEVELOPMENT.test(name));
}

function hasTests(folder: ProjectFolder, needs: Needs): boolean {
  return declares(needs, 'pytest') || folder.files.some((path) => TEST_FILE.test(path));
}

function declares(needs: Needs, name: string): boolean {
  return needs.requirements.some((requirement) => nameOf(requirement) === name);
}

function nameOf(requirement: string): string | undefined {
  return /^[\w.-]+/.exec(requirement)?.[0].toLowerCase();
}

/** A file that cannot be read counts as empty: pytest and the installer will say what is wrong with it. */
async function parsePyproject(text: string): Promise<Pyproject> {
  const { parse } = await import('smol-toml');
  try {
    return parse(text.trim());
  } catch {
    return {};
  }
}
