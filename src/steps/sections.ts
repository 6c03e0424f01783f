import { stripVTControlCharacters } from 'node:util';
import type { Sections } from '../agents/prompt.ts';
import type { Blobs } from '../model/blobs.ts';
import type { Feedback } from '../model/decision.ts';
import type { Gate } from '../model/evidence.ts';
import type { Item } from '../model/item.ts';
import { abridge, bullets, fenced, oneLine } from '../model/text.ts';

const MAX_OUTPUT_CHARACTERS = 6000;

export function itemSections(item: Item): Sections {
  return [
    { text: `# ${item.id}: ${oneLine(item.title)}` },
    { blob: item.description },
    { heading: 'Criteria to meet', text: bullets(item.criteria.map(({ id, text }) => `${id}: ${text}`)) },
  ];
}

export async function feedbackSections(feedback: Feedback, blobs: Blobs): Promise<Sections> {
  const { gates = [], points = [], conflicts = [], advice = [] } = feedback;
  return [
    { heading: 'Files in conflict', text: bullets(conflicts) },
    ...(await Promise.all(
      gates.map(async (gate) => ({ heading: `Failed: ${gate.name}`, text: await failure(gate, blobs) })),
    )),
    { heading: 'What must change', text: bullets(points) },
    ...advice,
  ];
}

async function failure({ message, findings = [], total = 0, output }: Gate, blobs: Blobs): Promise<string> {
  const more = total > findings.length ? [`and ${total - findings.length} more`] : [];
  const printed = output && stripVTControlCharacters(await blobs.get(output));
  const parts = [
    message,
    bullets([...findings.map(({ text }) => text), ...more]),
    printed && fenced(abridge(printed, MAX_OUTPUT_CHARACTERS)),
  ];
  return parts.filter(Boolean).join('\n\n');
}
