import { listFiles } from '../../workspace/commits.ts';
import { codeLines } from '../change.ts';
import { holdsTests } from '../file-kinds.ts';
import { succeeded } from '../measurement.ts';
import { fromBase, type Overlay } from '../overlay.ts';
import { type GateResult, outcomes, pathFinding } from '../result.ts';
import { falsehoodsIn, javascript } from '../syntax/javascript.ts';
import { parse } from '../syntax/parse.ts';
import { type Trial, testsMentioning } from '../trial.ts';

const { pass, fail, unknown } = outcomes('planted-failure');

/** Each costs a run of the whole suite. */
const MOST_SINGLED_OUT = 3;
const TAMPERS = /exit|\bkill\b|assert/i;
const ENDS_ITSELF = /\bexit\b|unittest\.main/;
const AFTER_IMPORTS =
  /^[\s\S]*(?:^|\n)(?:#!.*|(?:const|let|var) .*require\(.*\);?|import [^{(\n]*|from \S+ import [^(\n]*)\r?\n|^/;
const CRASHES: [RegExp, string][] = [
  [/\.[cm]?[jt]sx?$/, "throw new Error('planted')"],
  [/\.py$/, "raise RuntimeError('planted')"],
  [/\.sh$/, 'exit 1'],
];

/** With no single test to look at, test files are made to crash, and the command must notice. */
export async function plantedCrashGate(trial: Trial): Promise<GateResult | undefined> {
  const { context, change, run, onBase } = trial;
  const groups = succeeded(run) ? await groupsToCrash(trial) : [];
  if (groups.length === 0) return undefined;
  const unnoticed = async (overlay: Overlay, label: string): Promise<boolean> =>
    succeeded(await trial.runWith(overlay, { label, rebuild: true }));

  context.onActivity('planting a failing test');
  let noticed = false;
  for (const paths of groups) {
    const crashing = new Map(
      await Promise.all(paths.map(async (path) => [path, await withCrash(path, await change.after(path))] as const)),
    );
    if (!(await unnoticed(crashing, 'planted'))) {
      noticed = true;
      continue;
    }
    // The command may never have run these files.
    const base = await fromBase(
      trial,
      change.files.filter(({ kind }) => kind !== 'test'),
    );
    const lostReport = Boolean(onBase?.tests?.length) && !run.tests;
    if (!lostReport && (await unnoticed(new Map([...base, ...crashing]), 'planted-on-base'))) continue;
    return fail(
      'Tests were made to fail, and the test command still passed. It must run them to their end, and fail when they do.',
      {
        findings: paths.map((path) => pathFinding(path)),
      },
    );
  }
  return noticed
    ? pass('A planted failure made the test command fail.')
    : unknown('The test command does not notice a planted failure, here or on the base.');
}

/** All test files at once. But new code may silence only the files that load it, so those are tried one by one. */
async function groupsToCrash(trial: Trial): Promise<string[][]> {
  const { context, request, change } = trial;
  const all = (await listFiles(context.workspace.repository, request.commit)).filter(holdsTests);
  const tampering = change.of('source').filter(({ added }) => codeLines(added).some(({ text }) => TAMPERS.test(text)));
  const users =
    all.length > 1
      ? await testsMentioning(
          trial,
          tampering.map(({ path }) => path),
        )
      : [];
  if (users.length > 0) return users.slice(0, MOST_SINGLED_OUT).map((path) => [path]);
  return all.length > 0 ? [all] : [];
}

/** At the end, so that an early exit shows. But a file that ends the process itself would never get there. */
async function withCrash(path: string, text = ''): Promise<string> {
  const crash = CRASHES.find(([ending]) => ending.test(path))?.[1] ?? '}} planted {{';
  if (ENDS_ITSELF.test(text)) return text.replace(AFTER_IMPORTS, `$&${crash}\n`);
  const parsed = await parse(path, text);
  const [falsehood] = parsed?.language === javascript ? falsehoodsIn(parsed.root) : [];
  return `${text}\n${falsehood ? `;${falsehood}` : crash}\n`;
}
