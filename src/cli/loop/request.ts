import { isAbsolute, posix, relative } from 'node:path';
import { Fault } from '../../model/fault.ts';
import { LOOP_MODES, type LoopLimits, type LoopMode, type LoopState } from '../../model/loop.ts';
import { metricProblem } from '../../model/loop-signal.ts';
import type { Draft } from '../../model/loop-steps.ts';
import type { RunFlags } from '../run/definition.ts';

const MAX_PAIRS = 1000;
const UNIT_SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };
const DURATION_PART = /(\d+(?:\.\d+)?)\s*(?:(ms|[smhd])(?:ec(?:ond)?s?|in(?:ute)?s?|(?:ou)?rs?|ays?)?\s*|$)/g;

interface Where {
  root: string;
  folder: string;
}

export interface LoopFlags extends RunFlags {
  signal?: string;
  metric?: string;
  maximize?: boolean;
  target?: number;
  scope?: string[];
  experiment?: string[];
  good?: string;
  maxIterations?: number;
  maxPairs?: number;
  maxTime?: string;
}

export function modeOf(word: string): LoopMode {
  const mode = LOOP_MODES.find((known) => known === word);
  if (!mode) throw invalid(`"${word}" is not a mode. Use one of: ${LOOP_MODES.join(', ')}.`);
  return mode;
}

/** The parts of the plan that the flags decide. Globs are taken from where the command was started. */
export function draftOf(flags: LoopFlags, where: Where): Draft {
  const { signal, metric, maximize, scope, experiment, good } = flags;
  for (const [name, value] of Object.entries({ signal, metric, scope, experiment })) {
    if ([value ?? []].flat().some((text) => !text.trim())) throw invalid(`--${name} is empty.`);
  }
  const problem = metric && metricProblem(metric);
  if (problem)
    throw invalid(`--metric ${metric} ${problem}. Write it like "took ([\\d.]+) ms", or pass --metric time.`);
  const draft = {
    signal,
    metric,
    maximize,
    good,
    scope: scope?.map((glob) => fromRoot(glob, where)),
    experiments: experiment?.map((idea) => idea.trim()),
  };
  return Object.fromEntries(Object.entries(draft).filter(([, value]) => value !== undefined));
}

/** A full path to committed code would measure the person's checkout, whatever the experiment changed. */
export function withinCheckout(command: string, { root, folder }: Where, files: string[]): string {
  const end = `\\s"';&|<>():`;
  const mention = new RegExp(`(?<![\\w./-])${root.replace(/\W/g, '\\$&')}(/[^${end}]*)?(?![^${end}])`, 'g');
  return command.replace(mention, (whole, path = '') => {
    const isCommitted = files.some((file) => `/${file}/`.startsWith(posix.join('/', path, '/')));
    return isCommitted && !path.includes('..') ? (posix.relative(`/${folder}`, '/') || '.') + path : whole;
  });
}

export function limitsOf(mode: LoopMode, { target, maxIterations, maxPairs, maxTime }: LoopFlags): LoopLimits {
  if (maxPairs !== undefined && maxPairs > MAX_PAIRS) throw invalid(`--max-pairs can be ${MAX_PAIRS} at most.`);
  return {
    target: mode === 'optimize' ? target : undefined,
    maxIterations,
    maxPairs,
    maxSeconds: maxTime === undefined ? undefined : secondsOf(maxTime),
  };
}

/** Numbers that were taken with another signal cannot be compared. */
export function refuseNewSignal({ signal, metric, maximize }: Draft, earlier: LoopState | undefined): void {
  const old = earlier?.plan.signal;
  if (
    !old ||
    ((signal ?? old.command) === old.command &&
      (metric ?? old.metric) === old.metric &&
      (maximize ?? old.maximize) === old.maximize)
  )
    return;
  throw invalid(
    'A loop cannot change its signal or metric once it has begun. Pass --fresh to start again; its work stays reachable.',
  );
}

/** A bare number is seconds, as for `timeout` and `sleep`. */
function secondsOf(duration: string): number {
  const text = duration.trim().toLowerCase();
  const parts = [...text.matchAll(DURATION_PART)];
  const seconds = parts.reduce((sum, [, amount, unit = 's']) => sum + Number(amount) * (UNIT_SECONDS[unit] ?? 0), 0);
  if (seconds > 0 && parts.map(([part]) => part).join('') === text) return seconds;
  throw invalid(`--max-time ${duration} is not a duration. Write it like 45s, 90m or 1h30m.`);
}

function fromRoot(glob: string, { root, folder }: Where): string {
  if (glob.startsWith('!')) return `!${fromRoot(glob.slice(1), { root, folder })}`;
  const path = isAbsolute(glob) ? relative(root, glob) || '.' : posix.join(folder, glob);
  if (/^\.\.(?:\/|$)/.test(path)) throw invalid(`--scope ${glob} lies outside the repository.`);
  return path;
}

function invalid(message: string): Fault {
  return new Fault('invalid', message);
}
