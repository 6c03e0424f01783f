import { count } from '../../model/text.ts';
import type { ProcessResult } from '../../workspace/process.ts';
import { type CheckCommand, couldNotStart, succeeded } from '../measurement.ts';
import { newProblems, problemsIn } from '../problems.ts';
import { type GateResult, outcomes } from '../result.ts';
import { describeTimeout } from '../time-limit.ts';

export interface CommandRun {
  command: string;
  result: ProcessResult;
  onBase: ProcessResult | undefined;
  renames: Map<string, string>;
}

/** Setup, build, types or lint, against how the base did. */
export function commandGate(name: 'setup' | CheckCommand, run: CommandRun): GateResult {
  const { command, result, onBase, renames } = run;
  const { pass, fail, unknown } = outcomes(name === 'typecheck' ? 'types' : name);
  const { output } = result;
  if (succeeded(result)) return pass(`\`${command}\` passes.`);

  if (onBase && ((onBase.timedOut && result.timedOut) || (couldNotStart(onBase) && couldNotStart(result)))) {
    const problem = result.timedOut ? 'times out' : 'cannot start';
    return unknown(`\`${command}\` ${problem}, here and on the base. Check commands.${name} in autobuild.yaml.`, {
      output,
      transient: true,
    });
  }
  if (result.timedOut) return fail(describeTimeout(command, result, onBase), { output });
  if (!onBase || succeeded(onBase) || couldNotStart(result)) {
    return fail(`\`${command}\` fails${onBase ? ', though it runs on the base' : ''}.`, {
      findings: problemsIn(output),
      output,
    });
  }
  if (onBase.timedOut || couldNotStart(onBase)) {
    return unknown(`\`${command}\` fails, and did not run on the base, so its problems may be old.`, {
      output,
      transient: true,
    });
  }

  const findings = newProblems(onBase.output, output, renames);
  if (findings.length > 0)
    return fail(`\`${command}\` has ${count(findings.length, 'problem')} that the base does not have.`, {
      findings,
      output,
    });
  if (!output.trim())
    return unknown(`\`${command}\` fails silently, here and on the base, so a new problem would not show.`, {
      transient: true,
    });
  return pass(`\`${command}\` fails as it does on the base, with no new problem.`, { transient: true });
}
