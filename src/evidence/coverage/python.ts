import { resolve } from 'node:path';
import { linesOf, type Measurement } from './coverage.ts';

type Arc = [from: number, to: number];

interface PythonFile {
  executed_lines: number[];
  missing_lines: number[];
  executed_branches?: Arc[];
  missing_branches?: Arc[];
}

/** coverage.py's JSON report, whose paths are from the folder that pytest ran in. */
export function readPython({ cwd, files }: { cwd: string; files: Record<string, PythonFile> }): Measurement[] {
  return Object.entries(files).map(([path, file]) => {
    const lines = (numbers: number[], ran: boolean) => numbers.map((line) => [line, ran] as const);
    const arcs = (list: Arc[] | undefined, taken: boolean) => (list ?? []).map(([line]) => ({ line, taken }));
    const branches = [...arcs(file.executed_branches, true), ...arcs(file.missing_branches, false)];
    return [
      resolve(cwd, path),
      { lines: linesOf([...lines(file.executed_lines, true), ...lines(file.missing_lines, false)]), branches },
    ];
  });
}
