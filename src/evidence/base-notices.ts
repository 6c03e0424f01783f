import type { Commands } from '../model/settings.ts';
import { abridge, count } from '../model/text.ts';
import type { ProcessResult } from '../workspace/process.ts';
import { withStatus } from './compare-tests.ts';
import { CHECK_COMMANDS, couldNotStart, type Measurement, succeeded } from './measurement.ts';
import { testPlace } from './result.ts';

const NAMED_TESTS = 10;

/** Why nothing can be checked on this machine, and what to do about it. */
export function environmentProblem(commands: Commands, { setup, test }: Measurement): string | undefined {
  if (setup && !succeeded(setup)) {
    return `\`${commands.setup}\` fails on a clean checkout of the base. Mend that, or set commands.setup in autobuild.yaml.${quote(setup)}`;
  }
  if (test && couldNotStart(test)) {
    return `\`${commands.test}\` cannot start on a clean checkout of the base. Install its test runner, or set commands.setup and commands.test in autobuild.yaml.${quote(test)}`;
  }
  if (test?.timedOut) {
    return `\`${commands.test}\` does not finish on the base. Set commands.test in autobuild.yaml to a command that runs once and exits.${quote(test)}`;
  }
  return undefined;
}

/** What is wrong before any work is done, so that nobody is blamed for it later. */
export function baseNotices(commands: Commands, measurement: Measurement): string[] {
  const notices = CHECK_COMMANDS.flatMap((name) => {
    const result = measurement[name];
    if (!result || succeeded(result)) return [];
    return couldNotStart(result)
      ? `\`${commands[name]}\` cannot start on the base, so its gate will be unknown.`
      : `\`${commands[name]}\` already fails on the base. Only new problems will count.`;
  });
  const { test } = measurement;
  const red = withStatus(test?.tests, 'failed');
  if (red.length > 0) {
    const names = red.slice(0, NAMED_TESTS).map((result) => testPlace(result).text);
    const more = red.length > NAMED_TESTS ? `; and ${red.length - NAMED_TESTS} more` : '';
    notices.push(
      `${count(red.length, 'test already fails', 'tests already fail')} on the base, and will not count: ${names.join('; ')}${more}.`,
    );
  } else if (test && !test.tests && !succeeded(test)) {
    notices.push(
      `\`${commands.test}\` already fails on the base. It gives only an exit code, so the work must make it pass.`,
    );
  }
  return notices;
}

function quote({ output }: ProcessResult): string {
  return output.trim() ? `\n${abridge(output.trim(), 1500)}` : '';
}
