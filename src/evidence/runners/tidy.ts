import { isAbsolute, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { abridge } from '../../model/text.ts';
import type { RawTest, ReportedTest, Unfinished } from './runner.ts';

const MESSAGE_LIMIT = 2000;
const FRAME_LIMIT = 4;
const FRAME = /^\s+at .*(?::\d+|<anonymous>|index \d+)\)?(?: \{)?$/;
const FOREIGN_FRAME = /node_modules|[ (](?:file:\/\/)?(?:\/|node:)|\((?:<anonymous>|index \d+)\)$/;

/** A result with paths from the repository's root, and a short message that points at the project's own code. */
export function tidyTest(test: RawTest, root: string): ReportedTest {
  const { file, name } = tidyPlace(test, root);
  const message = test.status === 'failed' ? tidyMessage(`${test.message ?? ''}\n${test.stack ?? ''}`, root) : '';
  const line = test.line || (file && lineIn(message, file));
  return {
    name,
    ...(file && { file }),
    ...(line && { line }),
    status: test.status,
    ...(message && { message: abridge(message, MESSAGE_LIMIT) }),
    ...(test.scenario && { scenario: test.scenario }),
  };
}

export function tidyPlace({ file, name }: Unfinished, root: string): Unfinished {
  // The root differs from one checkout to the next, and names are compared across them.
  const names = name.map((part) => withoutRoot(String(part), root));
  return file ? { file: isAbsolute(file) ? relative(root, file) : file, name: names } : { name: names };
}

function tidyMessage(text: string, root: string): string {
  let frames = 0;
  return withoutRoot(stripVTControlCharacters(text), root)
    .split(/\r?\n/)
    .filter((line) => !FRAME.test(line) || (!FOREIGN_FRAME.test(line) && ++frames <= FRAME_LIMIT))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

function withoutRoot(text: string, root: string): string {
  return text.includes('/') ? text.replaceAll(`${pathToFileURL(root)}/`, '').replaceAll(`${root}/`, '') : text;
}

function lineIn(message: string, file: string): number | undefined {
  const mentions = message.split(`${file}:`).slice(1);
  return mentions.map((rest) => Number.parseInt(rest, 10)).find((line) => line > 0);
}
