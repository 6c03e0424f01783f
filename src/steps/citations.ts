import { posix } from 'node:path';
import type { Evidence, TestResult } from '../model/evidence.ts';
import type { Review } from '../model/steps.ts';
import type { Citation, Verdict } from '../model/verdict.ts';
import { readFilesAt } from '../workspace/commits.ts';
import type { StepContext } from './context.ts';

const FILE_AND_LINE = /^(.+?)(?::|#L)(\d+)(?:[-–:,]\s?L?\d+)*$/;
/** What runners and people put between a file, its suites and a test. */
const SEPARATORS = /::|[\s>›»:#/.]+/g;

/** Keeps the citations of a test that passed in this evidence, or of a line that exists at this commit. */
export async function checkCitations(
  context: StepContext,
  verdict: Verdict,
  commit: string,
  evidence?: Evidence,
): Promise<Review> {
  const cited = verdict.criteria.flatMap((criterion) => criterion.evidence);
  const refsOf = (kind: Citation['kind']): string[] =>
    cited.filter((citation) => citation.kind === kind).map(({ ref }) => ref);
  const results = evidence?.tests && refsOf('test').length > 0 ? await context.blobs.get(evidence.tests.results) : '[]';
  const found = {
    test: citedTests(JSON.parse(results), refsOf('test')),
    file: await citedLines(context, commit, refsOf('file')),
  };
  const holds = ({ kind, ref }: Citation): boolean => found[kind].has(ref);
  return {
    verdict: {
      ...verdict,
      criteria: verdict.criteria.map((entry) => ({ ...entry, evidence: entry.evidence.filter(holds) })),
    },
    unfounded: Object.fromEntries(
      verdict.criteria.map(({ id, evidence: citations }) => [
        id,
        citations.filter((citation) => !holds(citation)).map(({ ref }) => ref),
      ]),
    ),
  };
}

/** A test may be cited by its own name, with any of its innermost suites before it, with or without its file. */
export function citedTests(results: TestResult[], refs: string[]): Set<string> {
  const spellings = new Set(results.filter(({ status }) => status === 'passed').flatMap(spellingsOf));
  return new Set(refs.filter((ref) => normalised(ref) && spellings.has(normalised(ref))));
}

function spellingsOf({ name, file }: TestResult): string[] {
  const tails = name.map((_, index) => name.slice(index).join(' '));
  const names = [...tails, ...tails.map((tail) => tail.replace(/\[.*\]$/, ''))];
  const places = file ? ['', file, posix.basename(file)] : [''];
  return places.flatMap((place) => names.map((text) => normalised(`${place} ${text}`)));
}

function normalised(text: string): string {
  return text.replace(SEPARATORS, ' ').trim().toLowerCase();
}

async function citedLines({ workspace }: StepContext, commit: string, refs: string[]): Promise<Set<string>> {
  const places = refs.flatMap((ref) => {
    const [, path, line] = FILE_AND_LINE.exec(ref.trim()) ?? [];
    if (!path || posix.isAbsolute(path)) return [];
    const paths = ['', workspace.settings.folder].map((folder) => posix.join(folder, path));
    return paths
      .filter((candidate) => !candidate.startsWith('../'))
      .map((candidate) => ({ ref, path: candidate, line: Number(line) }));
  });
  if (places.length === 0) return new Set();
  const files = await readFilesAt(workspace.repository, commit, [...new Set(places.map(({ path }) => path))]);
  const exists = (text: string | undefined, line: number): boolean =>
    !!text && line >= 1 && line <= text.replace(/\n$/, '').split('\n').length;
  return new Set(places.filter(({ path, line }) => exists(files.get(path), line)).map(({ ref }) => ref));
}
