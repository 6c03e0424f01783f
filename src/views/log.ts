import { complaintsOf } from '../model/decision.ts';
import type { Entry, LogLevel, StepLabel } from '../model/events.ts';
import { type Evidence, failedGates } from '../model/evidence.ts';
import type { RunState } from '../model/state.ts';
import type { Play } from '../model/steps.ts';
import { count, oneLine } from '../model/text.ts';
import { gateLines } from './gates.ts';
import type { LogLine } from './kind-view.ts';
import { KIND_VIEWS } from './kinds.ts';
import { duration, MARKS, paint, plain } from './style.ts';
import { doing, markOf } from './words.ts';

const MAX_LINES = 12;

/** The line that an event leaves in the terminal, if any. */
export function logLine(event: Entry, state: RunState): LogLine | undefined {
  const own = KIND_VIEWS[state.kind].logLine?.(event, state);
  if (own) return own;
  switch (event.type) {
    case 'notice':
      return {
        level: event.level,
        text: event.level === 'warning' ? paint('yellow', `warning: ${event.text}`) : plain(event.text),
      };
    case 'step.started':
      return line(event.role || event.step === 'check' ? 'info' : 'debug', event, plain(doing(event)));
    case 'activity':
      return line('debug', state.active.get(event.key) ?? {}, paint('dim', event.text));
    case 'step.waiting':
      return line(
        'warning',
        state.active.get(event.key) ?? {},
        paint('yellow', `waiting ${duration(event.seconds)} for a rate limit: ${oneLine(event.reason)}`),
      );
    case 'step.finished':
      if (event.step === 'play') return line('info', event, account(event.result as Play));
      return event.step === 'check' ? line('info', event, checked(event.result as Evidence)) : undefined;
    case 'item.designed': {
      const { complexity, files, architecture } = event.design;
      const score = architecture === undefined ? '' : `, architecture ${architecture}/100`;
      return line('info', event, `planned: ${count(files.length, 'file')}, complexity ${complexity}/10${score}`);
    }
    case 'turn.decided': {
      const { kind, summary, feedback } = event.decision;
      const points = complaintsOf({ ...feedback, gates: [] }).map((point) => `    ${plain(oneLine(point, 300))}`);
      const mark = kind === 'feedback' ? MARKS.fail : markOf(kind);
      return line(
        'info',
        event,
        [`${mark} ${kind}: ${plain(oneLine(summary, 300))}`, ...points.slice(0, MAX_LINES)].join('\n'),
      );
    }
    case 'item.ended':
      return state.kind === 'task'
        ? undefined
        : line(
            'info',
            event,
            `${markOf(event.outcome)} ${event.landed && event.outcome === 'approved' ? 'landed' : event.outcome}`,
          );
    case 'run.steered':
      return { level: 'info', text: `Your note: ${plain(oneLine(event.note))}` };
    default:
      return undefined;
  }
}

function line(level: LogLevel, { item, turn }: Pick<StepLabel, 'item' | 'turn'>, text: string): LogLine {
  const place = [item, turn && `turn ${turn}`].filter(Boolean).join(' ');
  return { level, text: place ? `${paint('cyan', place)}  ${text}` : text };
}

function account({ status, summary }: Play): string {
  if (status === 'broken' || status === 'cut_short')
    return paint('yellow', `player did not finish: ${oneLine(summary)}`);
  return plain(`player says ${status}${summary ? `: ${oneLine(summary)}` : ''}`);
}

function checked(evidence: Evidence): string {
  const failed = failedGates(evidence);
  if (failed.length > 0)
    return [`${MARKS.fail} ${count(failed.length, 'gate')} failed`, ...gateLines(failed).slice(0, MAX_LINES)].join(
      '\n',
    );
  const tests = evidence.tests ? `, ${count(evidence.tests.passed, 'test')} passed` : '';
  const questioned = evidence.gates.filter(({ status }) => status === 'question');
  return [`${MARKS.pass} no gate failed${tests}`, ...gateLines(questioned).slice(0, MAX_LINES)].join('\n');
}
