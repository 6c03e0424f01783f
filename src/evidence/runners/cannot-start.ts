import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '../../model/text.ts';
import type { ReportedTest } from './runner.ts';

/** The shell's own words. They count only with its exit code 127, or a wrapper's account of that code. */
const NOT_FOUND =
  /^(?:\S*sh: (?:line )?(?:\d+: )?|\S+: (?:line )?\d+: |\S*env: |make\S*: )(?:exec: )?\S+: (?:(?:command )?not found|No such file or directory)$|^(?:\S*sh: (?:\d+: )?)?command not found: \S+$/m;
const WRAPPED_127 = /\b(?:Error|code) 127\b|ELIFECYCLE/;

/** A launcher's words for a runner that it could not find. */
const NOT_INSTALLED = [
  /^\S*python[\d.]*: No module named \S+$/m,
  /^npm (?:error|ERR!) (?:Missing script: .*|could not determine executable to run|npx canceled due to missing packages.*)$/m,
  /^Error: Cannot find module '[^']*node_modules\/(?:\.bin\/[^']+|[^']+\/bin\/[^']+|vitest\/vitest\.mjs)'$/m,
  /^error: (?:Failed to spawn: .*|no such command: .*)$/m,
];

interface Outcome {
  exitCode: number | undefined;
  output: string;
  tests?: ReportedTest[];
}

/** The line which shows that the command failed for want of a program, and not because of the code under test. */
export function whyCannotStart({ exitCode, output, tests }: Outcome): string | undefined {
  if (!exitCode || tests?.some(({ status }) => status === 'failed')) return undefined;
  const text = stripVTControlCharacters(output);
  const notFound = exitCode === 127 || (!tests && WRAPPED_127.test(text)) ? [NOT_FOUND] : [];
  // Once a runner has started, its tests may have printed anything.
  const signs = tests ? notFound : [...notFound, ...NOT_INSTALLED];
  const line = signs.map((sign) => sign.exec(text)?.[0]).find(Boolean);
  return line && oneLine(line);
}
