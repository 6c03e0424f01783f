import { DROPPED, type Evaluation, trialPassed } from '../model/build.ts';
import { buildStateOf } from '../model/build-state.ts';
import { trialProblems } from '../model/build-text.ts';
import type { Entry } from '../model/events.ts';
import { type ItemState, turnsUsed } from '../model/item-state.ts';
import { outcomeOf, type RunState } from '../model/state.ts';
import { count, oneLine } from '../model/text.ts';
import { featureView } from './feature-view.ts';
import type { KindView, LogLine } from './kind-view.ts';
import { MARKS, paint, plain, section } from './style.ts';
import { resumeCommand, shellWord } from './words.ts';

export const buildView: KindView = { resultItems, closing, nextCommands, logLine, waitingFor };

export function scoreLine({ scores }: Evaluation): string {
  return scores.map(({ name, value }) => `${name}=${value}`).join(' ');
}

function trailFolder({ id }: RunState): string {
  return `.guardkit/runs/${id}`;
}

/** The one that a resume reads. */
function specFile(state: RunState): string {
  return String(state.flags.spec ?? `${trailFolder(state)}/spec.md`);
}

export function plannedItems({ items }: RunState): ItemState[] {
  return [...items.values()].filter(({ reason }) => reason !== DROPPED);
}

function resultItems(state: RunState): object[] {
  const { sprints } = buildStateOf(state);
  return plannedItems(state).map((item) => {
    const last = sprints.get(item.item.id)?.evaluations.findLast(({ scores }) => scores.length > 0);
    const scores = last && Object.fromEntries(last.scores.map(({ name, value }) => [name, value]));
    return { id: item.item.id, outcome: outcomeOf(state, item), turns: turnsUsed(item), scores };
  });
}

function logLine(event: Entry, state: RunState): LogLine | undefined {
  const line = (item: string, text: string): LogLine => ({ level: 'info', text: `${paint('cyan', item)}  ${text}` });
  switch (event.type) {
    case 'build.planned': {
      const { name, type, mode, sprints } = event.plan;
      const account = `${name}: ${type}, ${count(sprints.length, 'sprint')}, mode ${mode}`;
      return { level: 'info', text: plain(`${account}. The spec is ${specFile(state)}`) };
    }
    case 'sprint.contracted': {
      const { review, contract, splitOff } = event;
      const split = splitOff.length > 0 ? `; the rest is in ${splitOff.map(({ id }) => id).join(', ')}` : '';
      const criteria = count(contract.criteria.length, 'criterion', 'criteria');
      return review && line(event.item, `contract ${review.approved ? 'approved' : 'revised'}: ${criteria}${split}`);
    }
    case 'sprint.evaluated': {
      const { weighted, flows, trial } = event.evaluation;
      const all = [...trial.flows, ...flows];
      const passed = `${all.filter(({ status }) => status === 'passed').length} of ${count(all.length, 'flow')} passed`;
      const text = [scoreLine(event.evaluation), `W=${weighted}`, ...(all.length > 0 ? [passed] : [])].join(' · ');
      return weighted === undefined ? undefined : line(`${event.item} turn ${event.turn}`, text);
    }
    case 'build.smoked': {
      const found = trialProblems(event.trial).map((problem) => `\n    ${plain(oneLine(problem, 300))}`);
      const mark = MARKS[trialPassed(event.trial) ? 'pass' : 'fail'];
      return line(
        state.id,
        `${mark} integration smoke, with ${count(event.trial.flows.length, 'flow')}${found.join('')}`,
      );
    }
    default:
      return featureView.logLine?.(event, state);
  }
}

function waitingFor(item: ItemState, state: RunState): string | undefined {
  return featureView.waitingFor?.(item, state)?.replace('a free slot', 'its turn');
}

/** What is missing, how to run what was built, and where the trail is. */
function closing(state: RunState): string[] {
  if (!buildStateOf(state).plan || state.outcome === 'running') return [];
  const parts: Record<string, string[]> =
    state.outcome === 'done'
      ? { 'The spec': [specFile(state)] }
      : {
          'What is missing': missingFrom(state),
          'How to run it': runCommands(state),
          'The trail': [trailFolder(state)],
        };
  return Object.entries(parts).flatMap(([heading, lines]) =>
    section(
      heading,
      lines.map((text) => `  ${plain(text)}`),
    ),
  );
}

export function missingFrom(state: RunState): string[] {
  const { sprints } = buildStateOf(state);
  return plannedItems(state).flatMap((item) => {
    const { id, title } = item.item;
    if (!item.landed) return [`${id}: ${oneLine(title)} (${outcomeOf(state, item)})`];
    return (sprints.get(id)?.handoff?.limitations ?? []).map((text) => `${id} ${text}`);
  });
}

/** Empty until something has landed. */
export function runCommands(state: RunState): string[] {
  const { delivery } = buildStateOf(state);
  if (!delivery || ![...state.items.values()].some(({ landed }) => landed)) return [];
  const { setup, build, start, test } = delivery.commands;
  const folder = [state.worktree, state.settings.project.folder].filter(Boolean).join('/');
  const serve = start && `export PORT=3000 DATA_DIR="$PWD/.data" && mkdir -p "$DATA_DIR" && ${start}`;
  return [!delivery.checkedOut && `cd ${shellWord(folder)}`, setup, build, serve || test].flatMap((line) => line || []);
}

function nextCommands(state: RunState): string[] | undefined {
  if (state.outcome === 'done')
    return [`${resumeCommand(state)}  # build it, with any changes that you made to the spec`];
  const finished = state.outcome === 'approved' && buildStateOf(state).delivery?.checkedOut;
  return finished ? [`autobuild report ${shellWord(state.id)}`] : undefined;
}
