import type { Gate, GateStatus } from '../../model/evidence.ts';
import { oneLine, withoutReferences } from '../../model/text.ts';
import { plain } from '../../views/style.ts';
import { markdownText } from '../../views/words.ts';

export const SIGNS: Record<GateStatus, string> = { pass: '✅', fail: '❌', question: '❓', unknown: '➖' };

const MAX_FINDINGS = 10;

/** One line that neither a terminal nor GitHub acts on. */
export function inert(text: string, width: number): string {
  return withoutReferences(oneLine(plain(text), width));
}

/** Text that stays text in GitHub's Markdown, at the start of a line and in a table too. */
export function githubText(text: string, width = 600): string {
  return markdownText(inert(text, width))
    .replaceAll('$', '\\$')
    .replace(/^(\d*)([-+=.)])/, '$1\\$2');
}

export function gateTable(gates: Gate[], text = githubText): string[] {
  const rows = gates.map(({ name, status, message, findings = [] }) => {
    const found = findings.slice(0, MAX_FINDINGS).map((finding) => `<br>• ${text(finding.text)}`);
    return `| ${SIGNS[status]} ${status} | ${text(name)} | ${text(message)}${found.join('')} |`;
  });
  return rows.length > 0 ? ['| Result | Gate | What it found |', '| --- | --- | --- |', ...rows] : [];
}

/** As many whole lines as fit, and word of the rest. */
export function within(bytes: number, lines: string[]): string {
  let room = bytes;
  const end = lines.findIndex((line) => {
    room -= Buffer.byteLength(line) + 1;
    return room < 0;
  });
  if (end < 0) return lines.join('\n');
  return [...lines.slice(0, end), '', `_${lines.length - end} more lines do not fit here._`].join('\n');
}
