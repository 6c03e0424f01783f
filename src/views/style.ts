import { stripVTControlCharacters, styleText } from 'node:util';

type Format = Parameters<typeof styleText>[0];

/** Text from agents, tests and files, with nothing left in it that a terminal would obey. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** Always coloured: whoever writes to a stream takes the colour out when it is not wanted. */
export function paint(format: Format, text: string): string {
  return styleText(format, plain(text), { validateStream: false });
}

export const MARKS = {
  pass: paint('green', '✓'),
  fail: paint('red', '✗'),
  question: paint('yellow', '?'),
  unknown: paint('dim', '–'),
};

export function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', paint('bold', heading), ...lines] : [];
}

export function duration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}
