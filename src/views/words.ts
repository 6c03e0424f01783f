import { type Outcome, succeeded } from '../model/decision.ts';
import type { StepLabel } from '../model/events.ts';
import type { GateStatus } from '../model/evidence.ts';
import { costOf, type Spending } from '../model/ledger.ts';
import type { RunState } from '../model/state.ts';
import { count } from '../model/text.ts';
import { dollars, MARKS } from './style.ts';

const DOINGS: Record<string, string> = {
  implement: 'implementing',
  fix: 'fixing',
  resolve: 'resolving conflicts',
  review: 'reviewing',
  design: 'designing',
  contract: 'reviewing the contract',
  evaluate: 'evaluating the app',
  check: 'checking',
  measureBase: 'measuring the base',
  settleDesign: 'settling the design',
  spec: 'writing the spec',
  amend: 'revising the contract',
  tryApp: 'starting the app and replaying flows',
  runFlows: 'running flows',
  findBrowser: 'looking for a browser',
  deliver: 'handing over',
  stack: 'combining its dependencies',
  move: 'moving onto what has landed',
  checkTogether: 'checking with what has landed',
  land: 'landing',
  retire: 'removing its worktree',
  openBranch: 'opening the branch',
  smoke: 'running the smoke gate',
  join: 'merging',
  survey: 'planning the loop',
  rethink: 'looking for more experiments',
  diagnose: 'diagnosing',
  weigh: 'weighing the hypothesis',
  calibrate: 'trying the signal',
  runSignal: 'running the signal',
  measure: 'measuring',
  bisect: 'bisecting',
  checkPaths: 'checking',
};

export function doing({ step, role, purpose = step }: StepLabel): string {
  const words = DOINGS[purpose] ?? purpose.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return role ? `${role} ${words}` : words;
}

export function describeCost(spending: Spending): string {
  const cost = costOf(spending);
  const tokens = spending.unpricedTokens > 0 ? `${spending.unpricedTokens.toLocaleString('en-US')} tokens` : '';
  if (cost === null) return tokens ? `${tokens}, cost unknown` : 'cost unknown';
  const unknown = [tokens, spending.silentCalls > 0 && count(spending.silentCalls, 'call')]
    .filter(Boolean)
    .join(' and ');
  return unknown ? `${dollars(cost)} plus ${unknown} of unknown cost` : dollars(cost);
}

export function statusOf(outcome: Outcome): GateStatus {
  if (outcome === 'unverified' || outcome === 'interrupted' || outcome === 'budget') return 'question';
  if (succeeded(outcome)) return 'pass';
  return outcome === 'pending' || outcome === 'running' || outcome === 'skipped' ? 'unknown' : 'fail';
}

export function markOf(outcome: Outcome): string {
  return MARKS[statusOf(outcome)];
}

/** One word of a command that the person can paste. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Text that stays text in Markdown, in a table's cell too. */
export function markdownText(text: string): string {
  return text.replace(/[\\`*_[\]<>|#~&!]/g, '\\$&').replace(/\s*\n\s*/g, ' ');
}

export function goesOnUnattended(state: RunState): string {
  const stop = `autobuild stop ${shellWord(state.id)}`;
  return `${state.id} keeps running on the cluster. To attach to it again, or to stop it:\n  ${resumeCommand(state)}\n  ${stop}`;
}

export function resumeCommand({ command, settings, flags }: RunState): string {
  const cluster = typeof flags.cluster === 'string' ? ['--cluster', flags.cluster] : [];
  const sandbox = settings.project.sandbox.enabled ? [] : ['--no-sandbox'];
  return ['autobuild', ...command, '--resume', ...cluster, ...sandbox].map(shellWord).join(' ');
}
