import { Fault } from '../model/fault.ts';
import { type LoopMode, loopStateOf } from '../model/loop.ts';
import { describePlan } from '../model/loop-words.ts';
import type { Role } from '../model/settings.ts';
import { type RunState, runInputOf } from '../model/state.ts';
import { oneLine } from '../model/text.ts';
import { shortId } from '../project/ids.ts';
import { plain } from '../views/style.ts';
import { needsPlanner, planFrom } from '../workflows/loop/plan.ts';
import type { LoopInput } from '../workflows/loop/progress.ts';
import { listFiles, resolveCommit } from '../workspace/commits.ts';
import { digest } from '../workspace/folders.ts';
import { openUsersRepository } from '../workspace/repository.ts';
import { loopEngine } from './loop/engine.ts';
import { watchLoopFiles } from './loop/files.ts';
import { draftOf, type LoopFlags, limitsOf, modeOf, refuseNewSignal, withinCheckout } from './loop/request.ts';
import { say } from './output.ts';
import { openReport } from './report/open.ts';
import type { Preparation, PreparedRun } from './run/definition.ts';
import { resolveBase } from './run/host.ts';
import { launch } from './run/launch.ts';
import { atTerminal } from './run/person.ts';

type Request = Pick<LoopInput, 'mode' | 'problem' | 'given' | 'limits' | 'agents'>;

const OPEN = '(the planner will propose this)';

export async function run(word: string, text: string, flags: LoopFlags): Promise<number> {
  const mode = modeOf(word);
  const problem = text.trim();
  if (!problem)
    throw new Fault('invalid', 'Say what the problem is, such as: autobuild loop optimize "parsing is slow"');
  const repository = await openUsersRepository(process.cwd());
  const id = shortId(`${mode}\n${problem}`, 'LOOP');
  const title = `${mode}: ${oneLine(problem, 100)}`;
  return launch(
    repository,
    { id, kind: 'loop', title, command: ['loop', mode, problem], prepare: (given) => prepare(mode, problem, given) },
    flags,
  );
}

async function prepare(mode: LoopMode, problem: string, preparation: Preparation<LoopFlags>): Promise<PreparedRun> {
  const { flags, settings, blobs, resumed } = preparation;
  const request = await requestOf(mode, problem, preparation);
  const earlier = resumed && loopStateOf(resumed);
  refuseNewSignal(request.given, earlier);
  if (!earlier && !flags.yes && !atTerminal()) refuseUnconfirmed(request, flags);

  const description = await blobs.put(problem);
  const inputOf = (state: RunState): LoopInput => ({
    ...runInputOf(state),
    ...request,
    description,
    earlier,
    edition: digest(JSON.stringify(request)).slice(0, 8),
    mayTrySignal: flags.yes === true || settings.project.sandbox.enabled,
    announced: Object.fromEntries([...state.items].map(([id, { item }]) => [id, item])),
    workedSeconds: state.workedMs / 1000,
  });
  const roles: Role[] = ['planner', 'player', 'coach', 'diagnoser'];
  return {
    items: [],
    roles: roles.filter((role) => role !== 'coach' || mode !== 'prototype'),
    watch: watchLoopFiles,
    finish: openReport,
    engine: loopEngine(inputOf),
  };
}

async function requestOf(mode: LoopMode, problem: string, preparation: Preparation<LoopFlags>): Promise<Request> {
  const { repository, flags, settings, resumed } = preparation;
  const where = { root: repository.root, folder: settings.project.folder };
  const given = draftOf(flags, where);
  if (given.signal?.includes(where.root)) {
    const base = resumed?.base ?? (await resolveBase(repository, flags.base));
    given.signal = withinCheckout(given.signal, where, await listFiles(repository, base));
  }
  if (given.good && !(await resolveCommit(repository, given.good)))
    throw new Fault('invalid', `--good ${given.good} is no branch, tag or commit here.`);
  // A note that was left after the loop had ended is one more experiment.
  const lateNotes = (resumed?.steering ?? []).filter(({ reopens }) => reopens).map(({ note }) => note);
  const listed = given.experiments ?? (resumed && loopStateOf(resumed)?.plan.experiments) ?? [];
  if (lateNotes.length > 0) given.experiments = [...listed, ...lateNotes.filter((note) => !listed.includes(note))];
  return { mode, problem, given, limits: limitsOf(mode, flags), agents: settings.agents };
}

/** Nothing has run and nothing is recorded, so the same command with `--yes` simply starts. */
function refuseUnconfirmed(request: Request, flags: LoopFlags): never {
  const open = needsPlanner(request.given) ? { signal: OPEN, scope: [OPEN], experiments: [OPEN] } : {};
  say(flags, plain(describePlan({ ...planFrom(request, open), protect: [] }, request.limits, request.agents)));
  throw new Fault('invalid', 'There is no terminal to accept this plan at. Pass --yes to start the loop.');
}
