import type { Side } from '../model/build.ts';
import { type BuildState, buildStateOf, type SprintState } from '../model/build-state.ts';
import { APP_ENVIRONMENT, handoffText, trialProblems } from '../model/build-text.ts';
import { complaintsOf } from '../model/decision.ts';
import { type ItemState, lastDecision } from '../model/item-state.ts';
import type { RunState } from '../model/state.ts';
import { fenced } from '../model/text.ts';
import { pipelineState } from './build-pipeline.ts';
import {
  contractFile,
  contractReviewFile,
  escalationFile,
  evaluationFile,
  list,
  page,
  text,
  turnLines,
} from './build-sprint-files.ts';
import { missingFrom, runCommands } from './build-view.ts';
import { plain } from './style.ts';
import { resumeCommand } from './words.ts';

type Files = Record<string, string | undefined>;

interface Begun {
  item: ItemState;
  sprint: SprintState;
}

/** The text files of a build's trail, by name. */
export function trailOf(state: RunState): Files {
  const build = buildStateOf(state);
  if (!build.plan) return {};
  const begun = [...build.sprints].flatMap(([id, sprint]) => {
    const item = state.items.get(id);
    return item ? { item, sprint } : [];
  });
  return Object.assign(
    {
      'pipeline-state.md': pipelineState(state, build),
      'phase-handoff-backend-to-frontend.md': phaseHandoff(state, build, begun),
      'integration-smoke.md': smokeFile(build),
      'summary.md': summaryFile(state, build, begun),
    },
    ...begun.map((each) => sprintFiles(state, build, each)),
    ...[...new Set(begun.map(sideOf))].map((side) =>
      sideFiles(
        side,
        begun.filter((each) => sideOf(each) === side),
      ),
    ),
  );
}

function sideOf({ sprint }: Begun): Side {
  return sprint.contracts.at(-1)?.contract.side ?? 'backend';
}

function sprintFiles(state: RunState, build: BuildState, begun: Begun): Files {
  const { item, sprint } = begun;
  const { id, title, worktree } = item.item;
  const { contract, review } = sprint.contracts.at(-1) ?? {};
  const lease = sprint.evaluations.findLast((round) => round.lease)?.lease;
  const place = { worktree: `.guardkit/worktrees/${worktree?.name}`, branch: `autobuild/${worktree?.name}` };
  const db = state.settings.project.services ? lease?.id : null;
  const handoff = item.landed ? sprint.handoff : undefined;
  return {
    [`sprint-${id}-contract.md`]:
      build.plan?.mode === 'continuous-lite' ? undefined : contract && contractFile(contract),
    [`sprint-${id}-contract-review.md`]: review && contractReviewFile(review),
    [`sprint-${id}-lease.json`]:
      lease && `${JSON.stringify({ id, ...place, db, port: lease.port, datadir: lease.dataDir }, null, 2)}\n`,
    ...Object.fromEntries(
      sprint.evaluations.map((round) => [`sprint-${id}-evaluation-${round.turn}.md`, evaluationFile(id, round)]),
    ),
    [`${sideOf(begun)}-handoff-sprint-${id}.md`]:
      handoff && `# ${text(`Handoff — ${id}: ${title}`)}\n\n${handoffText(handoff, 2, text)}\n`,
    [`escalation-sprint-${id}.md`]:
      item.outcome === 'escalated'
        ? escalationFile(item, sprint, complaintsOf(lastDecision(item)?.feedback), resumeCommand(state))
        : undefined,
  };
}

/** A side's build log, and its latest evaluation. */
function sideFiles(side: Side, sprints: Begun[]): Files {
  const logs = sprints.map(({ item, sprint }) => [
    text(`${item.item.id}: ${item.item.title}`),
    list(turnLines(item, sprint.evaluations)),
  ]);
  const rounds = sprints.flatMap(({ item, sprint }) =>
    sprint.evaluations.map((round) => ({ id: item.item.id, round })),
  );
  const latest = rounds.toSorted((one, other) => one.round.at - other.round.at).at(-1);
  return {
    [`${side}-build-log.md`]: page(`Build Log — ${side}`, Object.fromEntries(logs)),
    [`${side}-evaluation.md`]: latest && evaluationFile(latest.id, latest.round),
  };
}

/** Written once the first frontend sprint has begun. */
function phaseHandoff(state: RunState, { plan }: BuildState, begun: Begun[]): string | undefined {
  if (plan?.type !== 'fullstack' || !begun.some((each) => sideOf(each) === 'frontend')) return undefined;
  const backend = begun.flatMap(
    (each) => (sideOf(each) !== 'frontend' && each.item.landed && each.sprint.handoff) || [],
  );
  const start = backend.at(-1)?.start;
  const { services, copy } = state.settings.project;
  return page('Phase Handoff — Backend → Frontend', {
    'Backend API Summary': list([...new Set(backend.flatMap(({ requests }) => requests))]) || 'See the notes.',
    'How to Run the Backend': start && fenced(plain(start), 'sh'),
    'Environment Setup': list([
      APP_ENVIRONMENT,
      ...(services ? [`Its services come from: ${services.up}`] : []),
      ...copy.map((file) => `It is given ${file}.`),
    ]),
    'Notes for Frontend': list(
      backend.flatMap(({ sprint, summary, notes }) =>
        [summary, ...notes].filter(Boolean).map((note) => `${sprint.id}: ${note}`),
      ),
    ),
  });
}

function smokeFile({ smokes }: BuildState): string | undefined {
  const parts = smokes.map(({ commit, trial }) => [commit.slice(0, 10), list(trialProblems(trial)) || 'It passed.']);
  return parts.length > 0 ? page('Integration Smoke', Object.fromEntries(parts)) : undefined;
}

function summaryFile(state: RunState, { plan, delivery }: BuildState, begun: Begun[]): string | undefined {
  if (!delivery) return undefined;
  const commands = runCommands(state);
  const built = begun.filter(({ item }) => item.landed).map(({ item: { item } }) => `${item.id}: ${item.title}`);
  return page(plan?.name ?? state.title, {
    'What Was Built': list(built) || 'Nothing has landed.',
    'How to Run It': commands.length > 0 ? fenced(plain(commands.join('\n')), 'sh') : undefined,
    'What Is Missing': list(missingFrom(state)) || 'Nothing that the spec asks for.',
  });
}
