import type { BuildSteps } from '../../model/build-steps.ts';
import type { Commands } from '../../model/settings.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Implementations, StepContext } from '../context.ts';
import { graphSteps } from '../graph/steps.ts';
import { evaluate, findBrowser, tryApp } from './app.ts';
import { deliver } from './deliver.ts';
import { amend, spec } from './plan.ts';

type Step = (input: never, context: StepContext) => unknown;

const STEPS: Implementations<BuildSteps> = {
  ...graphSteps,
  spec,
  amend,
  findBrowser,
  tryApp,
  evaluate,
  runFlows: tryApp,
  deliver,
};

/** The steps of a build. Once there is a spec, its commands come before those of `autobuild.yaml` in every one. */
export function buildSteps(specCommands: () => Commands | undefined): Implementations<BuildSteps> {
  let adjusted: Workspace | undefined;

  function withSpec(context: StepContext): StepContext {
    const { workspace } = context;
    const commands = specCommands();
    if (!commands) return context;
    adjusted ??= {
      ...workspace,
      settings: { ...workspace.settings, commands: { ...workspace.settings.commands, ...commands } },
    };
    return { ...context, workspace: adjusted };
  }

  const entries = Object.entries<Step>(STEPS).map(([name, step]): [string, Step] => [
    name,
    (input, context) => step(input, withSpec(context)),
  ]);
  return { ...STEPS, ...Object.fromEntries(entries) };
}
