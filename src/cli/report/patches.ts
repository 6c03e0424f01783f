import { parse } from 'diff2html';
import type { DiffFile } from 'diff2html/lib/types.js';
import { loadScanner } from '../../evidence/gates/credentials.ts';
import type { ChangedPath } from '../../views/html/material.ts';
import { diffText } from '../../workspace/diff.ts';
import type { Repository } from '../../workspace/repository.ts';
import { findBlobs } from './blob-ids.ts';

const MOST = { files: 150, lines: 4000, linesOfFile: 1500, bytesOfFile: 1_000_000, characters: 600_000, columns: 500 };
const MASK = '[redacted]';
/** What a terminal would obey, or what would make code read differently from how it runs. */
const HIDDEN = /[^\P{Cc}\n\t]|[\u200b\u202a-\u202e\u2066-\u2069]/gu;

export interface PatchRequest {
  base: string;
  commit: string;
  /** The first have the first claim on the room. */
  files: ChangedPath[];
  redact(text: string): string;
}

/** The patches that fit on a page, by path, without secrets. A file is there whole or not at all. */
export async function readPatches(repository: Repository, request: PatchRequest): Promise<Map<string, DiffFile>> {
  const { base, commit, redact } = request;
  const wanted = await fitting(repository, request);
  if (wanted.length === 0) return new Map();
  const paths = wanted.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : path));
  const [text, scan] = await Promise.all([diffText(repository, base, commit, paths), loadScanner()]);
  const patches = parse(visible(redact(withinRoom(text))));
  await maskCredentials(patches, scan);
  const byName = new Map<string, DiffFile>();
  for (const patch of patches) {
    for (const line of patch.blocks.flatMap(({ lines }) => lines)) line.content = clipped(line.content);
    const name = visible(patch.isDeleted ? patch.oldName : patch.newName);
    // A file that became a link, or the reverse, has two patches.
    byName.set(name, { ...patch, blocks: [...(byName.get(name)?.blocks ?? []), ...patch.blocks] });
  }
  return new Map(
    wanted.flatMap(({ path }) => {
      const patch = byName.get(visible(path));
      return patch ? [[path, patch] as const] : [];
    }),
  );
}

async function fitting(repository: Repository, { base, commit, files }: PatchRequest): Promise<ChangedPath[]> {
  let room = MOST.lines;
  const short = files.filter(({ binary, added, removed }) => {
    const fits = !binary && added + removed <= Math.min(room, MOST.linesOfFile);
    if (fits) room -= added + removed;
    return fits;
  });
  const sides = ({ path, oldPath }: ChangedPath): [string, string][] => [
    [base, oldPath ?? path],
    [commit, path],
  ];
  const first = short.slice(0, MOST.files);
  const blobAt = await findBlobs(repository, first.flatMap(sides));
  return first.filter((file) => sides(file).every((side) => (blobAt(...side)?.bytes ?? 0) <= MOST.bytesOfFile));
}

/** Few lines can still be many characters. The longest patches go first. */
function withinRoom(text: string): string {
  let room = MOST.characters;
  const patches = `${text}\n`.split(/(?<=\n)(?=diff --git )/).sort((one, other) => one.length - other.length);
  return patches
    .filter(({ length }) => {
      room -= length;
      return room >= 0;
    })
    .join('');
}

/** Removed lines and context are scanned too. A finding's end is not always the secret's, so the rest of its line goes. */
async function maskCredentials(patches: DiffFile[], scan: Awaited<ReturnType<typeof loadScanner>>): Promise<void> {
  const blocks = patches.flatMap((patch) => patch.blocks);
  // A hunk's heading quotes a line from above it, which could be part of a secret that is not in view.
  for (const block of blocks) block.header = block.header.replace(/ @@.*/s, ' @@');
  const lines = blocks.flatMap((block) => block.lines);
  const text = lines.map(({ content }) => content.slice(1)).join('\n');
  const secretFrom = new Map<number, number>();
  for (const { range, row } of await scan(text)) {
    const column = range[0] - (text.lastIndexOf('\n', range[0]) + 1);
    const [, ...further] = text
      .slice(...range)
      .trimEnd()
      .split('\n');
    secretFrom.set(row, Math.min(column, secretFrom.get(row) ?? column));
    for (const index of further.keys()) secretFrom.set(row + 1 + index, 0);
  }
  for (const [row, line] of lines.entries()) {
    const column = secretFrom.get(row);
    if (column !== undefined) line.content = line.content.slice(0, 1 + column) + MASK;
  }
}

function visible(text: string): string {
  const named = (character: string): string =>
    `⟨U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}⟩`;
  return text.replaceAll('\r\n', '\n').replace(HIDDEN, named);
}

function clipped(line: string): string {
  const more = line.length - MOST.columns;
  return more > 0 ? `${line.slice(0, MOST.columns)} ⟨${more} more characters⟩` : line;
}
