export interface FileCoverage {
  /** Each executable line, and whether it ran. */
  lines: Map<number, boolean>;
  branches: { line: number; taken: boolean }[];
}

/** By path from the repository's root. A file that no runner could measure is absent. */
export type Coverage = Map<string, FileCoverage>;

/** One runner's account of one file, by its absolute path. */
export type Measurement = [path: string, coverage: FileCoverage];

/** A line with several statements ran when any of them did. */
export function linesOf(statements: Iterable<readonly [line: number, ran: boolean]>): FileCoverage['lines'] {
  const lines: FileCoverage['lines'] = new Map();
  for (const [line, ran] of statements) lines.set(line, ran || lines.get(line) === true);
  return lines;
}

/** What either of two runners reached. Branches are matched by their line and their order in it. */
export function merge(first: FileCoverage, second: FileCoverage): FileCoverage {
  const branches = new Map<string, FileCoverage['branches'][number]>();
  for (const coverage of [first, second]) {
    const seen = new Map<number, number>();
    for (const { line, taken } of coverage.branches) {
      seen.set(line, (seen.get(line) ?? 0) + 1);
      const key = `${line} ${seen.get(line)}`;
      branches.set(key, { line, taken: taken || branches.get(key)?.taken === true });
    }
  }
  return { lines: linesOf([...first.lines, ...second.lines]), branches: [...branches.values()] };
}
