import type { Evidence } from '../model/evidence.ts';
import { Fault } from '../model/fault.ts';
import type { Commands } from '../model/settings.ts';
import { baseNotices, environmentProblem } from './base-notices.ts';
import { baselineOf, knownBaseline } from './baseline.ts';
import { type Change, readChange } from './change.ts';
import type { Check, EvidenceContext, EvidenceRequest } from './check.ts';
import { commandsForChange, commandsOf, likelyRunners } from './commands.ts';
import { withStatus } from './compare-tests.ts';
import { changeGate } from './gates/paths.ts';
import { preloadGates, readingGates } from './gates/reading.ts';
import { type Inspection, inspect } from './inspect.ts';
import { toGate } from './result.ts';
import { oneFileCommand } from './runners/run-tests.ts';

export type { EvidenceContext };

/** Finds out how the base does while the player works, and whether this machine can check anything at all. */
export async function measureBase(context: EvidenceContext, base: string): Promise<{ notices: string[] }> {
  const [{ measurement }, commands] = await Promise.all([
    baselineOf(context, base),
    commandsOf(context.workspace, base),
  ]);
  const problem = environmentProblem(commands, measurement);
  if (problem) throw new Fault('environment', problem);
  // Only now, so that loading them overlaps the player and does not delay its start.
  await preloadGates();
  return { notices: baseNotices(commands, measurement) };
}

/** The gates' results for one commit against its base. */
export async function gatherEvidence(context: EvidenceContext, request: EvidenceRequest): Promise<Evidence> {
  const { workspace } = context;
  const [change, commands] = await Promise.all([
    readChange(workspace.repository, request.base, request.commit),
    commandsForChange(workspace, request.base, request.commit),
  ]);
  const check: Check = { context, request, change };
  if (change.files.length === 0) return record(check, { gates: [changeGate(check)] });

  const read = readingGates(check);
  // It is awaited below and in `inspect`, which may be a while.
  read.catch(() => {});
  const inspection = await inspect(check, commands, read);
  return record(check, { ...inspection, gates: [...(await read), ...inspection.gates] });
}

/** What to tell a player about the tests. It never waits for a run. */
export async function describeSuite(
  { workspace }: EvidenceContext,
  base: string,
): Promise<{ commands: Commands; seconds?: number; oneFile?: string }> {
  const [commands, known] = await Promise.all([commandsOf(workspace, base), knownBaseline(workspace, base)]);
  const runners = known?.test?.runners ?? (await likelyRunners(workspace, base, commands.test));
  const oneFile = runners.map(oneFileCommand).find(Boolean);
  return { commands, seconds: known?.test?.seconds, oneFile };
}

async function record({ context, request, change }: Check, inspection: Inspection): Promise<Evidence> {
  const { blobs, workspace } = context;
  const { tests, added = [] } = inspection;
  const uncovered = inspection.gates.find((gate) => gate.uncovered)?.uncovered;
  const put = (value: unknown): Promise<string> => blobs.put(JSON.stringify(value));
  return {
    base: request.base,
    commit: request.commit,
    gates: await Promise.all(inspection.gates.map((gate) => toGate(gate, blobs, workspace.redact))),
    change: sizeOf(change),
    ...(tests && {
      tests: {
        passed: withStatus(tests, 'passed').length,
        failed: withStatus(tests, 'failed').length,
        skipped: withStatus(tests, 'skipped').length,
        results: await put(tests),
        ...(added.length > 0 && { added: await put(added) }),
      },
    }),
    ...(uncovered && Object.keys(uncovered).length > 0 && { uncovered: await put(uncovered) }),
  };
}

export function sizeOf({ files }: Change): Evidence['change'] {
  const lines = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side].length, 0);
  return { files: files.length, added: lines('added'), removed: lines('removed') };
}
