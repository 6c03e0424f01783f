import { existsSync, realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { Spec } from '../../model/build.ts';
import { Fault } from '../../model/fault.ts';
import type { RunState } from '../../model/state.ts';
import { oneLine } from '../../model/text.ts';
import { shortId } from '../../project/ids.ts';
import { parseSpec } from '../../project/spec.ts';
import { normalised, readTextFile } from '../../project/text-file.ts';
import { listRuns, readRun } from '../../runs/read.ts';
import { resumeCommand } from '../../views/words.ts';

const MAX_BRIEF = 100_000;
const RUN_ID = /^BUILD-[0-9A-F]{6}$/;
const USAGE = 'Say what to build, as in `autobuild build "a kanban board with due dates"`, or give --spec FILE.';

/** Which build is meant. The same brief, or the same spec file, always names the same run. */
export interface Subject {
  id: string;
  title: string;
  /** It is kept among the run's flags. */
  source: { brief?: string; spec?: string };
}

export function subjectOf(
  root: string,
  brief: string | undefined,
  flags: { spec?: string; resume?: boolean },
): Subject {
  if (brief !== undefined && flags.spec !== undefined) throw new Fault('invalid', 'Give a brief or --spec, not both.');
  if (flags.spec !== undefined) return fromSpec(root, flags.spec);
  if (brief === undefined && flags.resume) return fromRun(unfinishedBuild(root));
  const words = brief?.trim() ?? '';
  if (RUN_ID.test(words)) return fromRun(readRun(root, words));
  if (!words) throw new Fault('invalid', USAGE);
  if (words.length > MAX_BRIEF)
    throw new Fault('invalid', `A brief has at most ${MAX_BRIEF} characters. Write a spec.`);
  return { id: shortId(words, 'BUILD'), title: oneLine(words, 100), source: { brief: words } };
}

/** A run that stopped at its plan has no work, so there is no need to ask whether to go on with it. */
export function isOnlyPlanned(root: string, id: string): boolean {
  return listRuns(root).includes(id) && readRun(root, id).outcome === 'done';
}

export function readSpec(file: string): { spec: Spec; text: string } {
  if (!existsSync(file)) throw new Fault('invalid', `${file}: there is no such file.`);
  const text = normalised(readTextFile(file, file));
  return { spec: parseSpec(text, file), text };
}

function fromSpec(root: string, given: string): Subject {
  const { spec } = readSpec(given);
  const file = realpathSync(given);
  return { id: shortId(`--spec ${relative(root, file)}`, 'BUILD'), title: spec.name, source: { spec: file } };
}

function fromRun({ id, title, flags }: RunState): Subject {
  const text = (flag: unknown): string | undefined => (typeof flag === 'string' ? flag : undefined);
  return { id, title, source: { brief: text(flags.brief), spec: text(flags.spec) } };
}

/** With none unfinished, the only one there is: resuming it prints its result. */
function unfinishedBuild(root: string): RunState {
  const builds = listRuns(root)
    .filter((id) => RUN_ID.test(id))
    .map((id) => readRun(root, id));
  const unfinished = builds.filter(({ outcome }) => outcome !== 'approved');
  // A plan that was only written down gives way to a build that was begun.
  const candidates = [unfinished.filter(({ outcome }) => outcome !== 'done'), unfinished, builds];
  const [only, ...others] = candidates.find((found) => found.length > 0) ?? [];
  if (!only) throw new Fault('missing', `There is no build to resume here. ${USAGE}`);
  if (others.length === 0) return only;
  const choices = [only, ...others].map((state) => `  ${resumeCommand(state)}  # ${state.outcome}: ${state.title}`);
  throw new Fault('invalid', `There are several builds. Name one:\n${choices.join('\n')}`);
}
