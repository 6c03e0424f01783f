import { linesOf, type Measurement } from './coverage.ts';

interface Range {
  start: { line?: number | undefined; column?: number | null | undefined };
}

interface IstanbulFile {
  statementMap: Record<string, Range>;
  s: Record<string, number>;
  branchMap: Record<string, { loc: Range; locations: Range[] }>;
  b: Record<string, number[]>;
}

/** The format of jest, vitest and our own V8 conversion. */
export type IstanbulReport = Record<string, IstanbulFile>;

/** Before version 4, vitest calls every line a statement, comments included. */
export function countsEveryLine({ statementMap }: IstanbulFile): boolean {
  return Object.values(statementMap).every(({ start }) => start.column === 0);
}

export function readIstanbul(files: IstanbulReport): Measurement[] {
  return Object.entries(files).map(([path, { statementMap, s, branchMap, b }]) => {
    const statements = Object.entries(statementMap).map(
      ([id, { start }]) => [start.line ?? 0, Number(s[id]) > 0] as const,
    );
    const branches = Object.entries(branchMap).flatMap(([id, { loc, locations }]) =>
      // An `if` without an `else` has a branch that stands nowhere.
      (b[id] ?? []).map((count, arm) => ({
        line: locations[arm]?.start.line ?? loc.start.line ?? 0,
        taken: count > 0,
      })),
    );
    return [path, { lines: linesOf(statements), branches }];
  });
}
