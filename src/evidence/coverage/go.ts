import { readFileSync } from 'node:fs';
import { type GoModule, resolveImport } from '../runners/go.ts';
import { linesOf, type Measurement } from './coverage.ts';

const BLOCK = /^(.+):(\d+)\.(\d+),(\d+)\.(\d+) [1-9]\d* (\d+)$/gm;
const NO_CODE = /^[\s{}(),]*(\/\/.*)?$/;

/** A Go profile counts blocks of statements, and knows nothing of branches. */
export function readGoProfile(
  { modules, profile }: { modules: GoModule[]; profile: string },
  wanted: Set<string>,
): Measurement[] {
  const files = new Map<string, { source: string[]; statements: [number, boolean][] }>();
  for (const [, name = '', ...numbers] of profile.matchAll(BLOCK)) {
    const path = resolveImport(name, modules);
    if (!path || !wanted.has(path)) continue;
    const file = files.get(path) ?? { source: readFileSync(path, 'utf8').split('\n'), statements: [] };
    files.set(path, file);
    const [firstLine = 0, firstColumn = 0, lastLine = 0, lastColumn = 0, count = 0] = numbers.map(Number);
    for (let line = firstLine; line <= lastLine; line++) {
      // Columns count bytes.
      const bytes = Buffer.from(file.source[line - 1] ?? '');
      const inBlock = bytes.subarray(
        line === firstLine ? firstColumn - 1 : 0,
        line === lastLine ? lastColumn - 1 : undefined,
      );
      if (!NO_CODE.test(inBlock.toString())) file.statements.push([line, count > 0]);
    }
  }
  return [...files].map(([path, { statements }]) => [path, { lines: linesOf(statements), branches: [] }]);
}
