import { readFileSync } from 'node:fs';
import type { Blobs } from '../model/blobs.ts';
import type { Section } from '../model/item.ts';
import { packageFile } from '../workspace/folders.ts';

/** Sections that may be absent, so that a prompt reads as a list. */
export type Sections = (Section | false | undefined)[];

export async function render(sections: Sections, blobs: Blobs): Promise<string> {
  const parts = await Promise.all(sections.map((section) => (section ? renderSection(section, blobs) : '')));
  return parts.filter(Boolean).join('\n\n');
}

async function renderSection(section: Section, blobs: Blobs): Promise<string> {
  if ('prompt' in section)
    return readFileSync(packageFile('src/agents/prompts', `${section.prompt}.md`), 'utf8').trim();
  const body = ('text' in section ? section.text : await blobs.get(section.blob)).trim();
  return body && section.heading ? `## ${section.heading}\n\n${body}` : body;
}
