import { stripVTControlCharacters } from 'node:util';
import type { Finding } from '../model/evidence.ts';
import { oneLine, withoutNoise } from '../model/text.ts';
import { groupBy } from './compare-tests.ts';

const LONGEST_LINE = 1000;
const FILE_HEADING = /^(?:[\w@.-]+\/)*[\w@.-]+\.\w+$/;
const PROBLEM = /\b(error|fail(s|ed|ing|ures?)?|not ok)\b|\w\.\w+(:|\(\d)|^\d+:\d+\s|^[✖✘×]/i;
/** Totals, the package manager's own words, and the source that is quoted around a problem. */
const CHATTER =
  /\b\d+ (problem|error|warning|issue|file|previous error)s?\b|^(>|npm |\$ |ELIFECYCLE|make(\[\d+\])?: |\d*\s*[|│])|^\W*$/;
const WARNING = /(^|\s)warn(ing)?\b/i;

/** The lines of a command's output that name a problem. An id has no line number, so it survives edits above the line. */
export function problemsIn(output: string): Finding[] {
  let heading = '';
  const lines: { text: string; isProblem: boolean }[] = [];
  for (const raw of stripVTControlCharacters(output).split('\n')) {
    const line = raw.slice(0, LONGEST_LINE).trim();
    if (FILE_HEADING.test(line)) heading = line;
    if (CHATTER.test(line) || (WARNING.test(line) && !/\berror\b/i.test(line))) continue;
    const underHeading = heading && /^\s/.test(raw) && /^(\W+\s)?\d+:\d+/.test(line);
    lines.push({ text: underHeading ? `${heading}: ${line}` : line, isProblem: PROBLEM.test(line) });
  }
  const named = lines.filter(({ isProblem }) => isProblem);
  return (named.length > 0 ? named : lines).map(({ text }) => ({
    id: oneLine(withoutNoise(text).replace(/(?<=[:(,]|\bline )\d+\b|\b\d+(?=:\d)/g, '#')),
    text: oneLine(text, 300),
  }));
}

/** The problems that the base's output lacks. One more of the same counts. */
export function newProblems(before: string, after: string, renames: Map<string, string>): Finding[] {
  const renamed = [...renames].reduce((text, [from, to]) => text.replaceAll(from, to), before);
  // Counts and totals in a message shift too.
  const keyOf = ({ id }: Finding): string => id.replace(/(?<![\w/-])\d+\b/g, '#');
  const known = groupBy(problemsIn(renamed), keyOf);
  return problemsIn(after).filter((problem) => !known.get(keyOf(problem))?.pop());
}
