import * as z from 'zod';
import type { BuildPlan } from '../../model/build.ts';
import type { AmendInput, Amendment, SpecInput } from '../../model/build-steps.ts';
import { termsOf } from '../../model/build-text.ts';
import { Fault } from '../../model/fault.ts';
import type { Answer } from '../../model/steps.ts';
import { bullets, oneLine } from '../../model/text.ts';
import { parseSpec, SPEC_COMMANDS } from '../../project/spec.ts';
import { type Draft, draftSchema, writeSpec } from '../../project/spec-draft.ts';
import { commandsAt } from '../../workspace/commands.ts';
import { listFiles } from '../../workspace/commits.ts';
import { findExecutable } from '../../workspace/executable.ts';
import { consult } from '../consult.ts';
import type { StepContext } from '../context.ts';
import { itemSections } from '../sections.ts';

const MAX_LISTED_FILES = 150;
const STACKS = ['node', 'npm', 'pnpm', 'bun', 'deno', 'python3', 'uv', 'go', 'cargo', 'mvn', 'dotnet', 'ruby', 'php'];
/** A first word that is not looked for on PATH. */
const SHELL_WORD = /^(?:none|cd|export|exec|\.|source)$|[/=({]/;

const amendmentSchema = z.object({
  clarifications: z
    .array(z.object({ id: z.string().describe("A criterion's id"), detail: z.string() }))
    .default([])
    .describe('What makes a criterion exact and testable. It is added to the criterion, whose own words stay.'),
  added: z.array(z.string()).default([]).describe('New criteria. End one with (P1) or (P2) when it is not P0.'),
});

export async function spec(input: SpecInput, context: StepContext): Promise<Answer<BuildPlan>> {
  const { workspace, blobs } = context;
  const [files, commands] = await Promise.all([
    listFiles(workspace.repository, input.commit),
    commandsAt(workspace, input.commit),
  ]);
  const more = files.length > MAX_LISTED_FILES ? [`and ${files.length - MAX_LISTED_FILES} more`] : [];
  const answer = await consult(context, input, {
    schema: draftSchema,
    stable: [{ prompt: 'build-spec' }],
    specific: [
      { heading: 'What the person asked for', text: input.brief },
      input.mode && { text: `They chose the mode: ${input.mode}.` },
      { heading: 'Files that are there now', text: bullets([...files.slice(0, MAX_LISTED_FILES), ...more]) },
      { heading: 'Its commands now', text: bullets(Object.entries(commands).map((entry) => entry.join(': '))) },
      { heading: 'Installed on this machine', text: STACKS.filter((name) => findExecutable(name)).join(', ') },
    ],
  });
  if (!('value' in answer)) return answer;
  const draft = answer.value;
  const text = writeSpec({ ...draft, commands: usableCommands(draft, context) }, input.mode);
  try {
    return { value: { ...parseSpec(text, 'spec.md'), document: await blobs.put(text) } };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { problems: error.message.split('\n'), conversation: answer.conversation };
  }
}

/** No agent overrules the person's own commands, and one whose program is not installed could never pass. */
function usableCommands({ commands }: Draft, { settings, emit }: StepContext): Draft['commands'] {
  const entries = SPEC_COMMANDS.map((name) => {
    const command = settings.project.commands[name] === undefined ? (commands?.[name] ?? '').trim() : '';
    // That is the name of a script, which detection finds. `test` is also a program, and always fails.
    if (SPEC_COMMANDS.some((script) => script === command)) return [name, ''];
    const [program = ''] = command.split(/\s/, 1);
    if (!command || SHELL_WORD.test(program) || findExecutable(program)) return [name, command];
    const text = `The planner's ${name} command is left out, because ${oneLine(program, 60)} is not installed.`;
    emit({ type: 'notice', level: 'warning', text });
    return [name, ''];
  });
  return Object.fromEntries(entries);
}

export async function amend(input: AmendInput, context: StepContext): Promise<Answer<Amendment>> {
  const answer = await consult(context, input, {
    schema: amendmentSchema,
    stable: [{ prompt: 'build-amend' }],
    specific: [
      ...itemSections(input.item),
      { heading: 'The rest of the contract', text: termsOf(input.sprint) },
      { heading: 'What the coach asks for', text: bullets(input.points) },
    ],
  });
  if (!('value' in answer)) return answer;
  const { clarifications, added } = answer.value;
  return { value: { clarifications, added: added.map((text) => text.trim()).filter(Boolean) } };
}
