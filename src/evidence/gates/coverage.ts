import type { Finding } from '../../model/evidence.ts';
import { count } from '../../model/text.ts';
import { codeLines, newCode } from '../change.ts';
import type { FileCoverage } from '../coverage/coverage.ts';
import { type GateResult, outcomes } from '../result.ts';
import { inlineTestsOf } from '../syntax/inline-tests.ts';
import type { Trial } from '../trial.ts';

const { pass, question, unknown, short } = outcomes('coverage');

/** A TypeScript file with none of these holds only types and re-exports, and is never loaded. */
const RUNS = /^\s*(export\s+)?(default|async|abstract|function|class|const|let|var|enum)\b|^[\w.]+\(/m;
const EXEMPTION = /\b(c8|v8|istanbul) ignore\b|node:coverage (ignore|disable)|pragma:? *no *(cover|branch)/i;

interface Changed {
  path: string;
  lines: [line: number, ran: boolean][];
  branches: FileCoverage['branches'];
}

/** How much of the changed code the tests ran. */
export async function coverageGate(trial: Trial): Promise<GateResult | undefined> {
  const { request, change } = trial;
  if (request.profile.coverage === 'skip' || newCode(change).length === 0) return undefined;
  const result = await measured(trial);
  const findings = newCode(change).flatMap(({ path, added, removed }) => {
    const exemptions = added.filter(({ text }) => EXEMPTION.test(text));
    const more = exemptions.length > removed.filter(({ text }) => EXEMPTION.test(text)).length;
    return more ? exemptions.map(({ line }) => ({ id: path, text: `${path}:${line}` })) : [];
  });
  if (findings.length === 0 || request.profile.coverage === 'report' || !['pass', 'unknown'].includes(result.status))
    return result;
  return question('A new comment exempts code from coverage. Can no test reach that code?', {
    findings,
    uncovered: result.uncovered,
  });
}

async function measured(trial: Trial): Promise<GateResult> {
  const { request, run, context } = trial;
  if (!(run.coverage instanceof Map)) {
    const advice = run.coverage?.unavailable ?? 'The test command uses no runner that can measure it.';
    return unknown(`It was not measured. ${advice}`, { transient: run.runners.length > 0 });
  }
  const files = await changedCoverage(trial, run.coverage);
  if (files.length === 0) return unknown('The test runner could measure none of the changed files.');
  const lines = share(files.flatMap((file) => file.lines.map(([, ran]) => ran)));
  const branches = share(files.flatMap((file) => file.branches.map(({ taken }) => taken)));
  if (lines.total === 0) return pass('No changed line is one that runs.');

  const wanted = context.workspace.settings.coverage;
  const ofBranches =
    branches.total > 0 ? ` and ${branches.percent}% of ${count(branches.total, 'branch', 'branches')}` : '';
  const figures = `Tests run ${lines.percent}% of ${count(lines.total, 'changed line')}${ofBranches}`;
  const uncovered = Object.fromEntries(
    files.map((file) => [file.path, missedLines(file)] as const).filter(([, missed]) => missed.length > 0),
  );
  if (lines.percent >= wanted.lines && branches.percent >= wanted.branches) return pass(`${figures}.`, { uncovered });
  const message = `${figures}, short of ${wanted.lines}% of lines and ${wanted.branches}% of branches.`;
  return short(request.profile.coverage)(message, { findings: files.flatMap(describeGaps), uncovered });
}

async function changedCoverage({ change }: Trial, coverage: Map<string, FileCoverage>): Promise<Changed[]> {
  const inline = await inlineTestsOf(change);
  const files = newCode(change).map(async (file): Promise<Changed[]> => {
    const counts = coverage.get(file.path);
    if (!counts) return [];
    const onlyTypes = /\.[cm]?tsx?$/.test(file.path) && !RUNS.test((await change.after(file.path)) ?? '');
    const tests = inline.find((entry) => entry.file === file)?.after;
    const changed = new Set(
      onlyTypes
        ? []
        : codeLines(file.added)
            .map(({ line }) => line)
            .filter((line) => !tests?.isTestLine(line)),
    );
    const lines = [...counts.lines].filter(([line]) => changed.has(line));
    return [{ path: file.path, lines, branches: counts.branches.filter(({ line }) => changed.has(line)) }];
  });
  return (await Promise.all(files)).flat();
}

function share(hits: boolean[]): { total: number; percent: number } {
  const total = hits.length;
  return { total, percent: total === 0 ? 100 : Math.floor((100 * hits.filter(Boolean).length) / total) };
}

function missedLines({ lines }: Changed): number[] {
  return lines.flatMap(([line, ran]) => (ran ? [] : line)).sort((a, b) => a - b);
}

function describeGaps(file: Changed): Finding[] {
  const missed = new Set(missedLines(file));
  const forks = [...new Set(file.branches.flatMap(({ line, taken }) => (taken || missed.has(line) ? [] : line)))];
  const gaps = [
    ...(missed.size > 0 ? [`no test runs ${spans([...missed])}`] : []),
    ...(forks.length > 0 ? [`a branch is never taken on ${spans(forks.sort((a, b) => a - b))}`] : []),
  ];
  // The amount is part of the id, so that gaps which shrink are progress.
  return gaps.length > 0
    ? [{ id: `${file.path}: ${missed.size + forks.length}`, text: `${file.path}: ${gaps.join('; ')}` }]
    : [];
}

/** `lines 3-5, 9`, from sorted numbers. */
function spans(lines: number[]): string {
  const all = new Set(lines);
  const ends = lines.filter((line) => !all.has(line + 1));
  const texts = lines
    .filter((line) => !all.has(line - 1))
    .map((start, index) => (ends[index] === start ? `${start}` : `${start}-${ends[index]}`));
  return `${lines.length === 1 ? 'line' : 'lines'} ${texts.slice(0, 30).join(', ')}${texts.length > 30 ? ' and more' : ''}`;
}
