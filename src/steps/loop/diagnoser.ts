import * as z from 'zod';
import type { DiagnoseInput, LoopSteps } from '../../model/loop-steps.ts';
import type { Answer } from '../../model/steps.ts';
import { abridge, fenced } from '../../model/text.ts';
import { diffText } from '../../workspace/diff.ts';
import { consult } from '../consult.ts';
import type { Implementations, StepContext } from '../context.ts';

const MAX_DIFF_CHARACTERS = 30_000;

const diagnosisSchema = z.object({
  cause: z.string().describe('In one line'),
  fix: z.string().describe('The smallest change that would mend it'),
});

const findingSchema = z.object({
  verdict: z.enum(['refuted', 'confirmed']),
  finding: z.string().describe('What the output shows, in one line. When confirmed: the cause, with its file and line'),
});

export const diagnose: Implementations<LoopSteps>['diagnose'] = (input, context) =>
  askDiagnoser(input, context, 'loop-diagnose', diagnosisSchema);

export const weighHypothesis: Implementations<LoopSteps>['weighHypothesis'] = (input, context) =>
  askDiagnoser(input, context, 'loop-hypothesis', findingSchema);

/** It sees the change and what the signal printed, and nothing that the player said. */
async function askDiagnoser<Value>(
  input: DiagnoseInput,
  context: StepContext,
  prompt: string,
  schema: z.ZodType<Value>,
): Promise<Answer<Value>> {
  const { item, base, commit, command, run } = input;
  const diff = await diffText(context.workspace.repository, base, commit);
  return consult(context, input, {
    schema,
    stable: [{ prompt }],
    specific: [
      { heading: 'The problem', blob: item.description },
      { heading: 'The experiment', text: item.title },
      { heading: 'The signal', text: `${fenced(command)}\n\n${run.reason}` },
      { heading: 'What it printed', blob: run.output },
      {
        heading: 'The change',
        text: diff ? fenced(abridge(diff, MAX_DIFF_CHARACTERS), 'diff') : 'Nothing was changed.',
      },
    ],
  });
}
