import type { Sections } from '../agents/prompt.ts';
import { describeSuite } from '../evidence/gather.ts';
import type { Item } from '../model/item.ts';
import type { ProjectSettings } from '../model/settings.ts';
import type { PlayInput } from '../model/steps.ts';
import { bullets } from '../model/text.ts';
import type { CallRequest } from './call-agent.ts';
import { evidenceContext, type StepContext } from './context.ts';
import { feedbackSections, itemSections } from './sections.ts';

const MAX_NOTES = 30;
const OPENINGS = { implement: 'player-revise', fix: 'player-fix', resolve: 'player-resolve' };
const INTERRUPTED =
  'The worktree also holds uncommitted work from a call that was interrupted, or from the person. Look at it (`git status`) and go on from there.';

export async function playerPrompt(
  context: StepContext,
  input: PlayInput,
  dirty: boolean,
): Promise<Pick<CallRequest, 'stable' | 'specific' | 'followUp'>> {
  const { item, feedback, purpose, conversation } = input;
  const complaint = feedback
    ? [{ prompt: OPENINGS[purpose] }, ...(await feedbackSections(feedback, context.blobs))]
    : [];
  const commands = await commandSection(context, input.base);
  return {
    stable: [{ prompt: 'player' }],
    specific: [
      commands,
      ...itemSections(item),
      ...ruleSections(item, context.settings.project),
      ...(item.briefing?.player ?? []),
      { heading: 'Notes from earlier agents', text: bullets(input.notes.slice(-MAX_NOTES)) },
      complaint.length > 0 && { text: '# What to do now' },
      ...complaint,
      dirty && { text: INTERRUPTED },
    ],
    followUp: { conversation, sections: [...complaint, commands] },
  };
}

async function commandSection(context: StepContext, base: string): Promise<Sections[number]> {
  const { commands, seconds, oneFile } = await describeSuite(evidenceContext(context), base);
  const { build, lint, typecheck, test } = commands;
  const lines = Object.entries({ build, lint, types: typecheck, tests: test, 'one test file': oneFile })
    .filter(([, command]) => command)
    .map(([name, command]) => `${name}: \`${command}\``);
  if (seconds !== undefined && test) lines.push(`The whole suite takes about ${Math.ceil(seconds)} s.`);
  if (!test) lines.push('No test command was found. If the work needs tests, set up the usual runner for this stack.');
  return { heading: 'Commands that the harness will run', text: bullets(lines) };
}

function ruleSections({ profile, mode, scope, protect = [] }: Item, settings: ProjectSettings): Sections {
  const { lines, branches } = settings.coverage;
  const untouchable = [...settings.protect, ...protect];
  const rules = [
    profile.coverage === 'require' &&
      `Tests must run ${lines}% of the lines and ${branches}% of the branches that you change.`,
    untouchable.length > 0 && `Change nothing that matches: ${untouchable.join(', ')}`,
    scope?.length && `Apart from new tests, change only what matches: ${scope.join(', ')}`,
    settings.folder && `You start in ${settings.folder}/. Paths in this prompt are from the repository's root.`,
  ];
  const required = profile.newTests === 'require' && mode === 'tdd';
  const wanted = profile.newTests === 'require' || profile.newTests === 'question';
  const tests = mode === 'bdd' ? 'tests-bdd' : wanted && (required ? 'tests-required' : 'tests-expected');
  const listed = bullets(rules.flatMap((rule) => rule || []));
  return tests || listed ? [{ text: '## How it will be checked' }, tests && { prompt: tests }, { text: listed }] : [];
}
