import type { Edit, SgNode } from '@ast-grep/napi';
import type { TestResult } from '../../model/evidence.ts';
import { codeLines, type FileChange, newCode } from '../change.ts';
import { pairTests } from '../compare-tests.ts';
import { succeeded } from '../measurement.ts';
import type { Overlay } from '../overlay.ts';
import { type GateResult, outcomes, testPlace } from '../result.ts';
import { inlineTestsOf } from '../syntax/inline-tests.ts';
import { findKinds, nameOf } from '../syntax/language.ts';
import { applyEdits, linesOf, parse, spansAny } from '../syntax/parse.ts';
import type { Trial } from '../trial.ts';

const { pass, question, unknown } = outcomes('wrong-values');

const ASSERTS =
  /assert|expect|should|raises|throw|reject|verify|snapshot|panic|equal|\.(ok|is|match|same)\(|\b(t|require)\.[a-z]+\w*\(|\bThen\b/i;
/** A test that trips over a wrong value has not checked it. */
const TRIPS =
  /\b(Type|Attribute|Key|Index|Value)Error\b|is not (a function|iterable)|Cannot (read|destructure)|runtime error/;
const IMPORTS = /^\s*(import|from|use)\b|require\(/;
const LONGEST_MS = 120_000;

interface Subject {
  files: string[] | undefined;
  /** Those that ought to notice. Empty when there is only an exit code. */
  tests: TestResult[];
  /** They failed on the base's source only for want of a name. */
  byMissingName: boolean;
}

interface ChangedFunction {
  file: FileChange;
  name: string;
  line: number;
  isNew: boolean;
  edits: Edit[];
}

/** A test that asserts nothing, or mocks its subject, still passes when the changed functions return a wrong value. */
export async function wrongValuesGate(trial: Trial, subject: Subject): Promise<GateResult | undefined> {
  const functions = await changedFunctions(trial);
  if (!subject.byMissingName && !(functions.length > 0 && functions.every(({ isNew }) => isNew))) return undefined;
  const findings = subject.tests.slice(0, 3).map(testPlace);
  const written = trial.change.of('test', 'source').filter(({ kind, path }) => kind === 'test' || path.endsWith('.rs'));
  const lines = written.flatMap(({ added }) => codeLines(added)).filter(({ text }) => !IMPORTS.test(text));
  const asserts = lines.some(({ text }) => ASSERTS.test(text));
  const assertsNothing = question('A new test seems to assert nothing:', { findings });
  // Where a module only moved, its tests change in their imports alone.
  const onlyImports = lines.length === 0 && trial.comparison.added.length === 0;
  if (functions.length === 0) return asserts || onlyImports ? undefined : assertsNothing;

  trial.context.onActivity('making the changed functions return wrong values');
  const variants = Math.max(...functions.map(({ edits }) => edits.length));
  for (const rebuild of trial.site.commands.build ? [undefined, true] : [undefined]) {
    for (let variant = 0; variant < variants; variant++) {
      const outcome = await tryVariant(trial, subject, await spoil(trial, functions, variant), rebuild);
      if (outcome === 'noticed') return pass('The new tests fail when the changed functions return a wrong value.');
      if (outcome === 'crashed')
        return asserts ? pass('The new tests break when the changed functions return a wrong value.') : assertsNothing;
      if (outcome === 'timed out') return unknown('The tests did not finish in time with wrong values.');
    }
  }
  const names = functions.slice(0, 5).map(({ name, file, line }) => `${name || 'a function'} (${file.path}:${line})`);
  return question(
    `A new test still passes when ${names.join(', ')} returns a wrong value. It may assert nothing, or mock its subject.`,
    { findings },
  );
}

async function tryVariant(
  trial: Trial,
  { files, tests }: Subject,
  overlay: Overlay,
  rebuild: boolean | undefined,
): Promise<'noticed' | 'crashed' | 'timed out' | 'unnoticed'> {
  const limit = Math.min(LONGEST_MS, 15_000 + 2000 * trial.run.seconds);
  const run = await trial.runWith(overlay, { label: 'wrong-values', files, rebuild, limit });
  const { later } = pairTests(tests, run.tests ?? []);
  const failures = tests.map((test) => later.get(test)).filter((there) => there?.status !== 'passed');
  if (failures.some((there) => there && !TRIPS.test(there.message ?? ''))) return 'noticed';
  if (run.timedOut) return 'timed out';
  return (tests.length > 0 ? failures.length > 0 : !succeeded(run)) ? 'crashed' : 'unnoticed';
}

async function spoil({ change }: Trial, functions: ChangedFunction[], variant: number): Promise<Overlay> {
  const overlay: Overlay = new Map();
  for (const file of new Set(functions.map((entry) => entry.file))) {
    const edits = functions
      .filter((entry) => entry.file === file)
      .flatMap((entry) => entry.edits[variant] ?? entry.edits);
    overlay.set(file.path, applyEdits((await change.after(file.path)) ?? '', edits));
  }
  return overlay;
}

/** The outermost function around each added line. */
async function changedFunctions({ change }: Trial): Promise<ChangedFunction[]> {
  const inline = await inlineTestsOf(change);
  const perFile = newCode(change).map(async (file) => {
    const parsed = await parse(file.path, await change.after(file.path));
    if (!parsed) return [];
    const tests = inline.find((entry) => entry.file === file)?.after;
    const lines = new Set(file.added.map(({ line }) => line).filter((line) => !tests?.isTestLine(line)));
    const oldWords = new Set((await change.before(file.basePath))?.split(/[^\w$]+/));
    return outermost(findKinds(parsed.root, parsed.language.functionKinds))
      .filter((node) => spansAny(node, lines))
      .map((node) => {
        const name = nameOf(node).replace(/^.*\./, '');
        return {
          file,
          name,
          line: linesOf(node).first,
          isNew: !oldWords.has(name),
          edits: parsed.language.wrongValues(node),
        };
      });
  });
  return (await Promise.all(perFile)).flat().filter(({ edits }) => edits.length > 0);
}

/** The nodes come in the order of their starts. */
function outermost(nodes: SgNode[]): SgNode[] {
  let end = -1;
  return nodes.filter((node) => {
    const range = node.range();
    if (range.start.index < end) return false;
    end = range.end.index;
    return true;
  });
}
