import * as z from 'zod';
import { matcher } from '../../evidence/gates/paths.ts';
import type { LoopMode } from '../../model/loop.ts';
import { comparesMetric, isTestDriven, metricProblem } from '../../model/loop-signal.ts';
import type { Draft, LoopSteps } from '../../model/loop-steps.ts';
import { describeSignal } from '../../model/loop-words.ts';
import { bullets, fenced } from '../../model/text.ts';
import { commandsAt } from '../../workspace/commands.ts';
import { listFiles } from '../../workspace/commits.ts';
import { consult } from '../consult.ts';
import type { Implementations, StepContext } from '../context.ts';

const MAX_IDEAS = 20;
const IDEAS: Record<LoopMode, string> = {
  fix: 'Fixes, each of which should make more tests pass',
  feature: 'Vertical slices in the order of building, which together make the whole feature',
  optimize: 'Changes that may improve the metric, one hypothesis each, the simplest first',
  debug: 'Hypotheses about the cause, each a statement that one run can confirm or refute, the likeliest first',
  'ab-test': 'Rival implementations, each as "name: what it does"',
  prototype: 'Design variants, each as "name: what it does"',
};

export const proposePlan: Implementations<LoopSteps>['proposePlan'] = async (input, context) => {
  const { mode, problem, given, commit } = input;
  const { settings } = context.workspace;
  const { test } = await commandsAt(context.workspace, commit);
  const suite = isTestDriven(mode) ? test : undefined;
  const answer = await consult(context, input, {
    schema: planSchema(mode, given, suite),
    stable: [{ prompt: 'loop-plan' }],
    specific: [
      { text: `# Mode: ${mode}\n\n${problem}` },
      Object.keys(given).length > 0 && {
        heading: 'What the person has already decided',
        text: fenced(JSON.stringify(given, null, 2), 'json'),
      },
      { text: test ? `The test suite runs with \`${test}\`.` : 'No test command was found.' },
      { text: settings.folder && `Commands run in ${settings.folder}/. Globs are from the repository's root.` },
    ],
  });
  if (!('value' in answer)) return answer;
  const { signal, metric, maximize, scope = [], experiments, good } = answer.value;
  const unusable = metric && metricProblem(metric);
  if (unusable && !given.signal) return { problems: [`The metric ${unusable}.`], conversation: answer.conversation };
  const value = {
    signal: signal || suite,
    // Without a metric the signal is timed, and a longer time is never better.
    ...(metric && !unusable && { metric, maximize }),
    scope: (await isWorkable(context, input, scope)) ? scope : [],
    experiments: experiments && tidy(experiments),
    good,
  };
  return { ...answer, value };
};

export const proposeIdeas: Implementations<LoopSteps>['proposeIdeas'] = async (input, context) => {
  const { mode, problem, signal, scope } = input.plan;
  const answer = await consult(context, input, {
    schema: z.object({
      experiments: z.array(z.string()).describe(`${IDEAS[mode]}. Empty when nothing is worth trying.`),
    }),
    stable: [{ prompt: 'loop-ideas' }],
    specific: [
      { text: `# Mode: ${mode}\n\n${problem}` },
      { heading: 'The signal', text: fenced(describeSignal(signal)) },
      { heading: 'Files that may change', text: bullets(scope) },
      { heading: 'The log', text: input.log.join('\n') },
      { heading: 'Notes from the players', text: bullets(input.notes) },
    ],
  });
  return 'value' in answer ? { value: tidy(answer.value.experiments) } : answer;
};

/** Only what the flags left open is asked for. */
function planSchema(mode: LoopMode, given: Draft, suite: string | undefined): z.ZodType<Draft> {
  const command = z.string().describe('One shell command that works on a clean checkout and exits by itself');
  const fields = {
    signal: suite ? command.optional().describe('Left out, it is the test suite') : command.min(1),
    ...(comparesMetric(mode) &&
      !given.metric && {
        metric: z
          .string()
          .optional()
          .describe('A regular expression whose first group is the number. Left out, the signal is timed'),
        maximize: z.boolean().default(false).describe('Whether a higher metric is better'),
      }),
    scope: z.array(z.string()).default([]).describe('Globs of the files that may change. Empty for any file'),
    experiments: z
      .array(z.string().trim().min(1))
      .min(mode === 'ab-test' ? 2 : 1)
      .describe(IDEAS[mode]),
    ...(mode === 'debug' && {
      good: z.string().optional().describe('A commit or tag without the failure, if the problem names one'),
    }),
  };
  return z.object(Object.fromEntries(Object.entries(fields).filter(([name]) => !(name in given))));
}

/** A scope that holds nothing would discard every experiment. New work may name a path that is still to come. */
async function isWorkable(
  { workspace }: StepContext,
  { mode, commit }: { mode: LoopMode; commit: string },
  scope: string[],
): Promise<boolean> {
  if ((mode === 'feature' || mode === 'prototype') && scope.some((glob) => /[/.*]/.test(glob))) return true;
  return (await listFiles(workspace.repository, commit)).some(matcher(scope.filter(Boolean)));
}

function tidy(ideas: string[]): string[] {
  return ideas
    .map((idea) => idea.trim())
    .filter(Boolean)
    .slice(0, MAX_IDEAS);
}
