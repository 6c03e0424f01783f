import { posix } from 'node:path';
import picomatch from 'picomatch';
import { count } from '../../model/text.ts';
import { CONFIG_FILE } from '../../project/config.ts';
import { type FileChange, pathsOf } from '../change.ts';
import type { Check } from '../check.ts';
import { type GateResult, outcomes, pathFinding } from '../result.ts';

/** Lines outside the plan that are worth a question. */
const SUBSTANTIAL_LINES = 50;

export function changeGate({ change }: Check): GateResult {
  const { pass, fail } = outcomes('change');
  if (change.files.length === 0) return fail('Nothing changed. Files that git ignores do not count.');
  return pass(`${count(change.files.length, 'file')} changed.`);
}

export function protectGate({ context, request, change }: Check): GateResult | undefined {
  const globs = [...context.workspace.settings.protect, ...(request.protect ?? [])];
  if (globs.length === 0) return undefined;
  const { pass, fail } = outcomes('protect');
  const findings = [...new Set(change.files.flatMap(pathsOf))].filter(matcher(globs)).map((path) => pathFinding(path));
  if (findings.length === 0) return pass('No protected file changed.');
  return fail('Protected files changed. Put them back as they were.', { findings });
}

export function scopeGate({ request: { scope }, change }: Check): GateResult | undefined {
  if (!scope?.length) return undefined;
  const { pass, fail } = outcomes('scope');
  const inScope = matcher(scope);
  const onlyNewTests = (file: FileChange): boolean =>
    file.kind === 'test' &&
    (file.status === 'added' || (file.status === 'modified' && !file.binary && file.removed.length === 0));
  const outside = change.files
    .filter((file) => !onlyNewTests(file))
    .flatMap(pathsOf)
    .filter((path) => !inScope(path));
  if (outside.length === 0) return pass('The change is within its scope.');
  return fail(`Only new tests and these may change: ${scope.join(', ')}.`, {
    findings: [...new Set(outside)].map((path) => pathFinding(path)),
  });
}

export function settingsGate({ change }: Check): GateResult | undefined {
  if (!change.files.flatMap(pathsOf).includes(CONFIG_FILE)) return undefined;
  return outcomes('settings').question(
    `${CONFIG_FILE} changed. That had no effect on these gates, but it decides how later work is checked.`,
  );
}

export function planGate({ context, request, change }: Check): GateResult | undefined {
  if (!request.profile.planAudit || !request.plannedFiles?.length) return undefined;
  const { pass, question } = outcomes('plan');
  // A planner may name a file from the root, or from the folder that it worked in.
  const plans = request.plannedFiles.map((path) => ({
    path,
    covers: matcher([path, posix.join(context.workspace.settings.folder, path)]),
  }));
  const touched = change.files.flatMap(pathsOf);
  const untouched = plans.filter(({ covers }) => !touched.some(covers));
  const unplanned = change
    .of('source', 'harness', 'other')
    .filter((file) => !plans.some(({ covers }) => pathsOf(file).some(covers)));
  const lines = unplanned.reduce((sum, { added, removed }) => sum + added.length + removed.length, 0);

  const findings = untouched.map(({ path }) => pathFinding(path, `${path} was planned and is untouched.`));
  if (lines >= SUBSTANTIAL_LINES) {
    const names = unplanned
      .slice(0, 10)
      .map(({ path }) => path)
      .join(', ');
    findings.push({ id: 'outside the plan', text: `${count(lines, 'line')} changed in files outside it: ${names}.` });
  }
  return findings.length > 0
    ? question('The change departs from the plan.', { findings })
    : pass('The change follows the plan.');
}

/** Each pattern is a glob, or the very name of a file or a folder, which may hold brackets. */
export function matcher(patterns: string[]): (path: string) => boolean {
  const names = patterns.map((pattern) => posix.normalize(pattern).replace(/^\/|\/$/g, '') || '.');
  const exceptions = names.filter((name) => name.startsWith('!')).map((name) => name.slice(1));
  const globs = names
    .filter((name) => !name.startsWith('!'))
    .flatMap((name) => (name === '.' ? '**' : [name, `${name}/**`]));
  const isMatch = picomatch(globs, { dot: true, ignore: exceptions });
  return (path) => names.includes(path) || isMatch(path);
}
