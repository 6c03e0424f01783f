import { posix } from 'node:path';
import type { Section } from '../model/item.ts';
import { abridge } from '../model/text.ts';
import { readFilesAt } from '../workspace/commits.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Host } from './context.ts';

const NAMES = ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md'];
const MAX_CHARACTERS = 40_000;
/** One of these files is often only a link to another, or an import of it. */
const POINTER = /^@?[\w./-]*(?:CLAUDE|AGENTS)\.md$/;

const known = new WeakMap<Workspace, Promise<Section>>();

/** The project's instructions for agents, as they were when the run began. */
export function projectInstructions({ workspace, runBase }: Host): Promise<Section> {
  const section = known.get(workspace) ?? read(workspace, runBase);
  known.set(workspace, section);
  return section;
}

async function read({ repository, settings }: Workspace, commit: string): Promise<Section> {
  const paths = ['', settings.folder].flatMap((folder) => NAMES.map((name) => posix.join(folder, name)));
  const files = await readFilesAt(repository, commit, [...new Set(paths)]);
  const texts = new Set([...files.values()].map((text) => text.trim()).filter((text) => !POINTER.test(text)));
  return { heading: "The project's instructions", text: abridge([...texts].join('\n\n'), MAX_CHARACTERS) };
}
