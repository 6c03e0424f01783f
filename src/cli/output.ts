import { stripVTControlCharacters } from 'node:util';

/** The flags that every command takes. */
export interface CommonFlags {
  json?: boolean;
  verbose?: boolean;
}

/** With `--json`, standard output is kept for the one result. */
export function streamFor(flags: CommonFlags): NodeJS.WriteStream {
  return flags.json ? process.stderr : process.stdout;
}

export function say(flags: CommonFlags, text: string): void {
  const stream = streamFor(flags);
  stream.write(`${forStream(stream, text)}\n`);
}

export function forStream(stream: NodeJS.WriteStream, text: string): string {
  return stream.isTTY && stream.hasColors() ? text : stripVTControlCharacters(text);
}

/** Prints a command's result, for a person or for a program. */
export function printResult(flags: CommonFlags, text: string, json: object): void {
  if (text) say(flags, text);
  if (flags.json) process.stdout.write(`${JSON.stringify(json)}\n`);
}
