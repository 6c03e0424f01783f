import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { succeeded } from '../../model/decision.ts';
import { JOURNAL_VERSION } from '../../model/events.ts';
import type { Ending, RunHeader } from '../../model/run.ts';
import { openBlobs } from '../../runs/blobs.ts';
import { drainInbox, hasConcluded, post } from '../../runs/inbox.ts';
import { reviseItems, withTurnsTaken } from '../../runs/revise.ts';
import { claimRun, type Run, startRun } from '../../runs/run.ts';
import { agentStateRoot } from '../../steps/call-agent.ts';
import type { Host } from '../../steps/context.ts';
import { impasseReport } from '../../views/impasse.ts';
import { resultOf } from '../../views/result.ts';
import { plain } from '../../views/style.ts';
import { summaryOf } from '../../views/summary.ts';
import { goesOnUnattended, resumeCommand } from '../../views/words.ts';
import { currentBranch } from '../../workspace/commits.ts';
import type { Repository } from '../../workspace/repository.ts';
import { exitCodeOf } from '../exit-code.ts';
import { printResult } from '../output.ts';
import { controlRun, type RunControls } from './controls.ts';
import type { PreparedRun, RunDefinition, RunFlags } from './definition.ts';
import { type Display, displayRun } from './display.ts';
import { earlierRun, mergeFlags, removeWorktrees, replacedRun } from './earlier-run.ts';
import { createHost, resolveBase, settingsFor } from './host.ts';
import { notify } from './notify.ts';
import { atTerminal, terminalPerson } from './person.ts';
import { leftOutOfBase, preflight, unusedBase } from './preflight.ts';
import { watchSignals } from './signals.ts';
import { watchTaskFiles } from './task-files.ts';

interface OpenRun {
  run: Run;
  host: Host;
  prepared: PreparedRun;
  display: Display;
}

/** Starts or resumes a run of any kind, shows it, and returns the exit code. */
export async function launch<Flags extends RunFlags>(
  repository: Repository,
  definition: RunDefinition<Flags>,
  flags: Flags,
): Promise<number> {
  const { folder, release } = claimRun(repository, definition.id);
  const signals = watchSignals(definition.id, flags);
  try {
    const earlier = await earlierRun(folder, definition.kind, flags);
    if (earlier === 'cancel') {
      printResult(flags, 'Nothing was changed.', { outcome: 'error', message: 'Cancelled.' });
      return 0;
    }
    const opened = await open(repository, folder, definition, flags, earlier === 'fresh' ? undefined : earlier);
    const controls = controlRun(opened.run, signals);
    const callsBefore = opened.run.state.ledger.run.calls;
    const ending = await drive(opened, controls, flags).finally(controls.close);
    if (ending.outcome === 'running') {
      leave(opened.run, flags);
      return signals.exitCode();
    }
    await conclude(opened, ending, controls.unread(), flags);
    signals.close();
    await notify(opened.run, repository.root);
    if (ending.outcome === 'interrupted') return signals.exitCode();
    return exitCodeOfRun(ending, opened.run.state.ledger.run.calls > callsBefore);
  } finally {
    signals.close();
    release();
  }
}

async function open<Flags extends RunFlags>(
  repository: Repository,
  folder: string,
  definition: RunDefinition<Flags>,
  typed: Flags,
  resumed: Run | undefined,
): Promise<OpenRun> {
  const attached = resumed?.state.dispatch && resumed;
  // A stop that was left for a run on a cluster still stands.
  if (resumed && !attached) drainInbox(resumed);
  const { id, kind, title, command } = definition;
  const flags = mergeFlags(typed, resumed?.state);
  const settings = attached?.state.settings ?? settingsFor(repository, kind, flags, resumed?.state);
  const blobs = openBlobs(folder);
  const [base, target, prepared] = await Promise.all([
    resumed?.state.base ?? resolveBase(repository, flags.base ?? definition.base),
    currentBranch(repository),
    definition.prepare({ repository, flags, settings, blobs, resumed: resumed?.state }),
  ]);
  let run = resumed;
  const onNotice = (text: string): void => run?.emit({ type: 'notice', level: 'info', text });
  const host = createHost(repository, { runId: id, runBase: base, folder, settings, blobs }, onNotice);
  const ownFiles = prepared.items.map(({ file }) => file);
  const [terms, baseWarning] = await Promise.all([
    preflight(host, prepared.roles),
    resumed ? unusedBase(host, typed.base) : leftOutOfBase(host, ownFiles),
  ]);

  const invocation = { flags: { ...flags } as Record<string, unknown>, settings };
  if (!run) {
    const replaced = replacedRun(folder);
    if (replaced) await removeWorktrees(host.workspace, replaced);
    const { path: worktree, branch, checkFree } = host.workspace.worktree(id);
    await checkFree(base);
    const header: RunHeader = { id, kind, title, command, base, branch, worktree, target };
    run = startRun(folder, { type: 'run.started', version: JOURNAL_VERSION, header, ...invocation });
  }
  const display = await displayRun(run, flags);
  watchTaskFiles(run, repository.root);
  prepared.watch?.(run);
  if (attached) {
    onNotice(`Attaching to ${id}: ${title}\n  To change its flags, tasks or settings, stop it and resume it.`);
    return { run, host, prepared, display };
  }
  onNotice(
    [`${resumed ? 'Resuming' : 'Starting'} ${id}: ${title}`, `base: ${base.slice(0, 10)}`, ...terms].join('\n  '),
  );
  if (baseWarning) run.emit({ type: 'notice', level: 'warning', text: baseWarning });
  for (const notice of prepared.notices ?? []) run.emit({ type: 'notice', ...notice });
  if (resumed) {
    await reviseItems(run, host, prepared.items);
    await prepared.takeUp?.(run, host);
  }
  for (const item of prepared.items)
    run.emit({ type: 'item.planned', item: withTurnsTaken(item, run.state.items.get(item.id)) });
  // Last, because it replaces the settings that a revision is found by.
  if (resumed) run.emit({ type: 'run.resumed', ...invocation });
  return { run, host, prepared, display };
}

function drive({ run, host, prepared, display }: OpenRun, controls: RunControls, flags: RunFlags): Promise<Ending> {
  function attend(question: string): { done(): void } {
    run.emit({ type: 'person.needed', text: question });
    void notify(run, host.workspace.repository.root, question);
    return { done: display.pause() };
  }
  const person = atTerminal() && !flags.yes ? terminalPerson(attend, controls.signal, controls.interrupt) : undefined;
  return prepared.engine(run, { ...host, person }, controls).finally(display.pause);
}

function leave(run: Run, flags: RunFlags): void {
  run.close();
  printResult(flags, `\n${plain(goesOnUnattended(run.state))}`, resultOf(run.state));
}

async function conclude(
  { run, host, prepared }: OpenRun,
  ending: Ending,
  unread: string[],
  flags: RunFlags,
): Promise<void> {
  run.emit({ type: 'run.ended', ...ending });
  const late = holdOver(run, unread);
  rmSync(agentStateRoot(host), { recursive: true, force: true });
  const report = join(run.folder, 'report.md');
  const unapproved = !succeeded(ending.outcome) && ending.outcome !== 'interrupted';
  if (unapproved) writeFileSync(report, impasseReport(run.state));
  else rmSync(report, { force: true });
  await prepared.finish?.(run, host);
  run.close();
  const files = unapproved ? `\n\nThe report, prompts and logs are in ${plain(run.folder)}` : '';
  const { text, json } = prepared.present?.(run) ?? { text: summaryOf(run.state) + files, json: resultOf(run.state) };
  printResult(flags, `\n${text}${late}`, json);
}

/** A note that no agent saw before the run came to its own end counts as one left afterwards. Returns what to say. */
function holdOver({ folder, state }: Run, unread: string[]): string {
  if (unread.length === 0 || !hasConcluded(state)) return '';
  for (const note of unread) post(folder, { type: 'steer', note });
  return plain(`\n\nYour note came after the last agent call. To take it up as new work:\n  ${resumeCommand(state)}`);
}

/** The code for invalid input promises that no agent was called. */
function exitCodeOfRun({ outcome, fault = 'environment' }: Ending, calledAgent: boolean): number {
  if (succeeded(outcome)) return 0;
  return exitCodeOf(fault === 'invalid' && calledAgent ? 'environment' : fault);
}
