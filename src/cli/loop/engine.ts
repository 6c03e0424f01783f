import { loopStateOf } from '../../model/loop.ts';
import type { LoopSteps } from '../../model/loop-steps.ts';
import type { RunState } from '../../model/state.ts';
import { type Engine, locally } from '../../runs/engine.ts';
import type { Run } from '../../runs/run.ts';
import type { Host, Implementations } from '../../steps/context.ts';
import { mayFail } from '../../steps/loop/read.ts';
import { loopSteps } from '../../steps/loop/steps.ts';
import { runLoop } from '../../workflows/loop/loop.ts';
import { measureTotal } from '../../workflows/loop/optimize.ts';
import type { LoopInput } from '../../workflows/loop/progress.ts';
import { commandsAt } from '../../workspace/commands.ts';
import { createHost } from '../run/host.ts';

export function loopEngine(inputOf: (state: RunState) => LoopInput): Engine {
  return async (run, ownHost, controls) => {
    const input = inputOf(run.state);
    const { host, implementations } = await withSuite(run, ownHost, input);
    const ending = await locally<LoopSteps>(implementations, (steps) => runLoop(steps, input))(run, host, controls);
    const state = ending.outcome === 'budget' && input.mode === 'optimize' && loopStateOf(run.state);
    if (!state) return ending;
    // A spent budget parks the workflow short of its last measurement, which needs no agent.
    return locally<LoopSteps>(implementations, async (steps) => {
      await measureTotal({ steps, input, state, notes: [], setbacks: [] });
      return ending;
    })(run, host, controls);
  };
}

/** Where the signal is a test and the project has no other, it is the gates' suite, until a change brings a real one. */
async function withSuite(
  run: Run,
  own: Host,
  { mode, given: { signal: test } }: LoopInput,
): Promise<{ host: Host; implementations: Implementations<LoopSteps> }> {
  const hasSuite = async (commit: string): Promise<boolean> => Boolean((await commandsAt(own.workspace, commit)).test);
  if (!mayFail(mode) || !test || (await hasSuite(own.runBase))) return { host: own, implementations: loopSteps };
  const { project } = own.settings;
  const settings = { ...own.settings, project: { ...project, commands: { ...project.commands, test } } };
  const host = createHost(own.workspace.repository, { ...own, settings }, (text) =>
    run.emit({ type: 'notice', level: 'info', text }),
  );
  const check: Implementations<LoopSteps>['check'] = async (input, context) =>
    loopSteps.check(input, (await hasSuite(input.commit)) ? { ...context, ...own } : context);
  return { host, implementations: { ...loopSteps, check } };
}
