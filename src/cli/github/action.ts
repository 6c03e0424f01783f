import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { Fault, messageOf } from '../../model/fault.ts';
import { abridge, count, fenced } from '../../model/text.ts';
import { gateLines } from '../../views/gates.ts';
import { plain } from '../../views/style.ts';
import { openRepository } from '../../workspace/repository.ts';
import { type CommonFlags, printResult, say } from '../output.ts';
import { type Verification, verify } from '../verify.ts';
import { deepen } from './deepen.ts';
import { gateTable, githubText, SIGNS } from './markdown.ts';

const SHOWN_OUTPUT = 6000;
const HEADINGS = {
  passed: `${SIGNS.pass} No gate failed, and none has a question`,
  questioned: `${SIGNS.question} No gate failed, and there are questions for a person`,
  failed: `${SIGNS.fail} A gate failed`,
};

/** What `action.yml` runs. Its inputs arrive in the environment. */
export async function run(flags: CommonFlags): Promise<number> {
  // The runner obeys lines of the log that start with `::`, as a test's name or an error's text could.
  const word = randomUUID();
  say(flags, `::stop-commands::${word}`);
  process.once('exit', () => say(flags, `::${word}::`));
  try {
    const strict = switchOf('fail-on-questions', false);
    const result = await verifyCheckout(flags);
    publish(result.outcome, summaryOf(result));
    printResult(flags, [...gateLines(result.gates), HEADINGS[result.outcome]].join('\n'), result);
    return { passed: 0, questioned: strict ? 4 : 0, failed: 2 }[result.outcome];
  } catch (error) {
    publish('error', [`## ${SIGNS.unknown} autobuild could not verify this`, '', githubText(messageOf(error), 2000)]);
    throw error;
  }
}

async function verifyCheckout(flags: CommonFlags): Promise<Verification> {
  const sandbox = switchOf('sandbox', true);
  const base = inputOf('base') ?? process.env.GITHUB_BASE_REF;
  if (!base)
    throw new Fault(
      'invalid',
      "This is no pull request, so there is nothing to compare with. Set the action's `base`.",
    );
  const repository = await openRepository(process.cwd());
  return verify(repository, {
    ...{ ref: 'HEAD', base: await deepen(repository, base), task: inputOf('task'), type: inputOf('type'), sandbox },
    signal: new AbortController().signal,
    onActivity: (text) => say(flags, plain(`${text}…`)),
  });
}

function summaryOf({ outcome, gates, base, commit, change }: Verification): string[] {
  const outputs = gates.flatMap(({ name, status, output }) =>
    status === 'fail' && output
      ? ['', `### Output of ${githubText(name)}`, '', fenced(plain(abridge(output, SHOWN_OUTPUT)))]
      : [],
  );
  const size = `${count(change.files, 'file')}, +${change.added} −${change.removed}`;
  const place = `autobuild checked \`${commit.slice(0, 7)}\` against \`${base.slice(0, 7)}\`: ${size}.`;
  return [`## ${HEADINGS[outcome]}`, '', place, '', ...gateTable(gates), ...outputs];
}

function publish(outcome: string, summary: string[]): void {
  const { GITHUB_STEP_SUMMARY, GITHUB_OUTPUT } = process.env;
  if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, `${summary.join('\n')}\n`);
  if (GITHUB_OUTPUT) appendFileSync(GITHUB_OUTPUT, `outcome=${outcome}\n`);
}

function inputOf(name: string): string | undefined {
  return process.env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`]?.trim() || undefined;
}

/** A mistyped value must not quietly weaken the job. */
function switchOf(name: string, usual: boolean): boolean {
  const value = inputOf(name)?.toLowerCase() ?? String(usual);
  if (value === 'true' || value === 'false') return value === 'true';
  throw new Fault('invalid', `The action's ${name} is "${value}". Give true or false.`);
}
