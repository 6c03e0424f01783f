import { type Handoff, type Sprint, sidesOf, type Trial } from '../../model/build.ts';
import { APP_ENVIRONMENT, handoffText, termsOf, trialProblems } from '../../model/build-text.ts';
import { DEFAULT_LIMITS, type Item, type Profile, type Section } from '../../model/item.ts';
import { abridge, bullets } from '../../model/text.ts';
import { isContinuous } from './modes.ts';
import { landedIn, type Site } from './site.ts';

/** The proof of a sprint is the running app. Tests that exist must pass, and a lack of them is put to the coach. */
const PROFILE: Profile = {
  tests: 'if-any',
  newTests: 'question',
  coverage: 'report',
  architecture: false,
  planAudit: false,
};
const CORRECTIVE_TURNS = 3;
const SPRINT_CALL = { timeoutSeconds: 1800, maxSteps: 150 };
const WHOLE_APP_CALL = { timeoutSeconds: 3600, maxSteps: 400 };
const HANDOFF_CHARACTERS = { all: 40_000, least: 1000 };

export function itemOf({ runId, plan, escalate }: Site, sprint: Sprint): Item {
  const { id, title, criteria, dependencies, parent, corrective } = sprint;
  return {
    ...{ id, title, criteria, dependencies, description: plan.document, budgetOf: parent },
    profile: corrective ? { ...PROFILE, newTests: 'skip' } : PROFILE,
    mode: 'standard',
    tags: [],
    limits: {
      maxTurns: corrective ? CORRECTIVE_TURNS : Number.MAX_SAFE_INTEGER,
      maxFixes: DEFAULT_LIMITS.maxFixes,
      escalate,
      ...(isContinuous(plan) ? WHOLE_APP_CALL : SPRINT_CALL),
    },
    worktree: { name: `${runId}.${id}` },
  };
}

/** Handoffs are what players said, so the coach sees none. Flows are the coach's, so the player sees none. */
export function briefedItem(site: Site, sprint: Sprint, base: string): Item {
  const contract = { heading: `The contract of ${sprint.id}`, text: termsOf(sprint) };
  const handoffs = landedIn(site, base).flatMap(({ item }) => site.handoffs.get(item) ?? []);
  const start = handoffs.at(-1)?.start ?? site.plan.commands.start;
  const player = [
    contract,
    { prompt: 'build-player' },
    ...sidesOf(sprint.side).map((side) => ({ prompt: `build-${side}` })),
    { heading: 'How the app is run', text: start ? `\`${start}\` starts it. ${APP_ENVIRONMENT}` : '' },
    ...handoffs.map((handoff) => handoffSection(handoff, handoffs.length)),
    ...smokeSections(site.smokes.get(sprint.id)),
  ];
  return { ...itemOf(site, sprint), briefing: { player, coach: [contract] } };
}

function handoffSection(handoff: Handoff, among: number): Section {
  const room = Math.max(HANDOFF_CHARACTERS.least, Math.floor(HANDOFF_CHARACTERS.all / among));
  const { id, title } = handoff.sprint;
  return { heading: `Handoff from ${id}: ${title}`, text: abridge(handoffText(handoff, 3), room) };
}

function smokeSections(smoke: Trial | undefined): Section[] {
  if (!smoke) return [];
  const output = smoke.failure?.output;
  return [
    { heading: 'What the integration smoke found', text: bullets(trialProblems(smoke)) },
    ...(output ? [{ heading: 'What the app printed', blob: output }] : []),
  ];
}
