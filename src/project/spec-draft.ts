import * as z from 'zod';
import { type BuildMode, PROJECT_TYPES, type Side } from '../model/build.ts';
import { oneLine } from '../model/text.ts';
import { SPEC_COMMANDS } from './spec.ts';

const priority = z.enum(['P0', 'P1', 'P2']).default('P0');
const prose = (description: string) => z.string().default('').describe(description);
const command = (description: string) => prose(`${description} Empty when the project's manifest makes it plain.`);

const sprintSchema = z.object({
  id: z.string().describe('B1, B2… and F1, F2… in a fullstack project, else S1, S2…'),
  title: z.string().min(1),
  side: z.enum(['backend', 'frontend']).default('backend').describe('Matters only in a fullstack project'),
  goal: z.string().describe('One sentence'),
  features: z.array(z.string()).default([]).describe('The names of the features that it builds'),
  criteria: z.array(z.object({ text: z.string().min(1), priority })).min(1),
  outOfScope: prose('What a later sprint does, and this one must not'),
  dependencies: z.array(z.string()).default([]).describe('The ids of earlier sprints'),
});

/** What the planner returns. */
export const draftSchema = z.object({
  name: z.string().min(1),
  type: z.enum(PROJECT_TYPES),
  mode: z.enum(['sprint', 'sprint-team', 'continuous']).default('sprint'),
  overview: z.string(),
  audience: prose('Who uses it, and for what'),
  design: prose('For a frontend: mood, colours, type, layout and motion'),
  architecture: prose('The stack, the data model, the API and the layout of the files'),
  existingCodebase: prose('What is there already and must keep working. Empty for a new project.'),
  commands: z
    .object({
      setup: command('Installs the dependencies.'),
      build: command('Compiles or bundles.'),
      test: command('Runs the tests once.'),
      start: command('Serves the whole app on $PORT, or "none" for an app without a server.'),
    })
    .optional(),
  features: z.array(z.object({ name: z.string(), priority, description: z.string() })).default([]),
  sprints: z.array(sprintSchema).min(1).max(40),
});

export type Draft = z.infer<typeof draftSchema>;
type DraftSprint = Draft['sprints'][number];

/** The text of `spec.md`. Nothing that the planner wrote can become a heading, a label or a criterion of its own. */
export function writeSpec(draft: Draft, mode: BuildMode = draft.mode): string {
  const sprints = renumbered(draft.sprints, draft.type);
  const commands = SPEC_COMMANDS.flatMap((name) => {
    const text = line(draft.commands?.[name] ?? '');
    return text ? `- ${name}: ${text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``}` : [];
  });
  const features = draft.features.map(
    ({ name, priority: rank, description }) => `### Feature: ${line(name)} (${rank})\n\n${paragraphs(description)}`,
  );
  const sections = {
    'Project Classification': `Type: ${draft.type.toUpperCase()}\nExecution Mode: ${mode.toUpperCase()}`,
    Overview: paragraphs(draft.overview),
    'Target Audience': paragraphs(draft.audience),
    'Design Language': paragraphs(draft.design),
    'Technical Architecture': paragraphs(draft.architecture),
    'Existing Codebase': paragraphs(draft.existingCodebase),
    'Harness Commands': commands.join('\n'),
    Features: features.join('\n\n'),
    'Sprint Plan': sprints.map(sprintSection).join('\n\n'),
    'Sprint Dependency Graph': [
      ...sprints.map(({ id, dependencies }) => `- ${id}: deps [${dependencies.join(', ')}]`),
      `\nTeam-Eligible: ${draft.mode === 'sprint-team' ? 'YES' : 'NO'}`,
    ].join('\n'),
  };
  const written = Object.entries(sections).flatMap(([heading, body]) => (body ? `## ${heading}\n\n${body}` : []));
  return `${[`# ${line(draft.name)}`, ...written].join('\n\n')}\n`;
}

/** Ids follow from side and order. A sprint with a dependency that is no earlier sprint waits for all earlier ones. */
function renumbered(sprints: DraftSprint[], type: Side): DraftSprint[] {
  const groups: [string, DraftSprint[]][] =
    type === 'fullstack'
      ? [
          ['B', sprints.filter(({ side }) => side === 'backend')],
          ['F', sprints.filter(({ side }) => side === 'frontend')],
        ]
      : [['S', sprints]];
  const ordered = groups.flatMap(([letter, group]) =>
    group.map((sprint, index) => ({ sprint, id: `${letter}${index + 1}` })),
  );
  return ordered.map(({ sprint, id }, index) => {
    const earlier = ordered.slice(0, index);
    const known = sprint.dependencies.every((other) => earlier.some((entry) => entry.sprint.id === other));
    const needed = earlier.filter((entry) => !known || sprint.dependencies.includes(entry.sprint.id));
    return { ...sprint, id, dependencies: needed.map((entry) => entry.id) };
  });
}

function sprintSection({ id, title, goal, features, criteria, outOfScope }: DraftSprint): string {
  const fields = Object.entries({ Goal: goal, Features: features.join(', '), 'Out of Scope': outOfScope });
  return [
    `### ${id}: ${line(title)}`,
    ...fields.flatMap(([label, text]) => (line(text) ? `**${label}**: ${line(text)}` : [])),
    '**Acceptance Criteria**:',
    criteria.map(({ text, priority: rank }) => `- [ ] ${line(text)}${rank === 'P0' ? '' : ` (${rank})`}`).join('\n'),
  ].join('\n\n');
}

function line(text: string): string {
  return oneLine(text, Number.POSITIVE_INFINITY);
}

/** A heading, or a code block or comment that is never closed, would swallow or split the sections after it. */
function paragraphs(text: string): string {
  const lines = text.trim().split(/\r\n?|\n/);
  let fenced = false;
  return lines
    .map((content) => {
      if (/^\s*(?:```|~~~)[^`]*$/.test(content)) {
        fenced = !fenced;
        return '';
      }
      return fenced ? `    ${content}` : content.replace(/^(\s*)([#<]|```|~~~)/, '$1\\$2');
    })
    .join('\n');
}
