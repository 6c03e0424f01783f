const NOISE = [
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?Z?/g,
  /\b\d\d?:\d\d:\d\d(?:\.\d+)?/g,
  /\b\d+(?:[.,]\d+)?\s?(?:[nµum]?s|secs?|seconds?|milliseconds?|min)\b/g,
  /\b(?:duration\w*|elapsed|took|time|pid|port|seed)\W{1,3}\d+(?:\.\d+)?/gi,
  /\b0x[0-9a-f]+|\b\d{10,}\b|\b\d+\.\d{4,}\b/gi,
];
/** Where GitHub would see a person, an issue or an address. It does so after Markdown, so a backslash does not help. */
const REFERENCE = /(?<=@)(?=\w)|(?<=#|\bGH-)(?=\d)|(?<=:)(?=\/\/)|(?<=\bwww)(?=\.)/gi;
const WORD_JOINER = '\u2060';

/** Text without what differs between two runs of the same failure: timings, dates, addresses. */
export function withoutNoise(text: string): string {
  return NOISE.reduce((rest, pattern) => rest.replace(pattern, '#'), text);
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** One line of at most `width` characters. */
export function oneLine(text: string, width = 200): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > width ? `${line.slice(0, width - 1)}…` : line;
}

/** Text that reads the same, and on GitHub notifies nobody, closes nothing and links nowhere. */
export function withoutReferences(text: string): string {
  return text.replace(REFERENCE, WORD_JOINER);
}

/** The start and end of a long text, which is where commands say what went wrong. */
export function abridge(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = Math.floor(limit / 3);
  return `${text.slice(0, head)}\n[… ${text.length - limit} characters left out …]\n${text.slice(head - limit)}`;
}

/** A Markdown code block that no text can close early. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line.replaceAll('\n', '\n  ')}`).join('\n');
}
