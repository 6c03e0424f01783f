import type { Gate, GateStatus } from '../../model/evidence.ts';
import { oneLine } from '../../model/text.ts';
import { plain } from '../../views/style.ts';
import { markdownText } from '../../views/words.ts';

export const SIGNS: Record<GateStatus, string> = { pass: '✅', fail: '❌', question: '❓', unknown: '➖' };

/** Where GitHub would see a person, an issue or an address. It does so after Markdown, so a backslash does not help. */
const REFERENCE = /(?<=@)(?=\w)|(?<=#|\bGH-)(?=\d)|(?<=:)(?=\/\/)|(?<=\bwww)(?=\.)/gi;
const WORD_JOINER = '\u2060';
const MAX_FINDINGS = 10;

/** One line that reads the same, and notifies nobody, closes nothing and links nowhere. */
export function inert(text: string, width: number): string {
  return oneLine(plain(text), width).replace(REFERENCE, WORD_JOINER);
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
