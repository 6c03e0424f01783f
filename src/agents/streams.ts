import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';

const TAIL_LENGTH = 2000;

/** Copies a stream to the transcript, and returns a way to read how it ended. */
export function recordStream(stream: Readable, record: (line: string) => void): () => string {
  let tail = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    tail = (tail + chunk).slice(-TAIL_LENGTH);
    record(chunk.replace(/\n$/, ''));
  });
  return () => stripVTControlCharacters(tail).trim();
}

export function describeExit(exitCode: number | undefined, detail: string): string {
  const how = exitCode === undefined ? 'it was killed' : `it exited with code ${exitCode}`;
  return detail ? `${how}: ${detail}` : how;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The JSON that a model's last message consists of, or ends with in a code block. */
export function jsonAnswerIn(message: string): unknown {
  const text = message.trim();
  return (
    parseJson(text) ?? parseJson(text.endsWith('```') ? (text.split('```').at(-2) ?? '').replace(/^json/, '') : '')
  );
}
