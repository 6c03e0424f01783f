import { Fault } from '../../model/fault.ts';
import type { Person } from '../../steps/context.ts';
import { plain } from '../../views/style.ts';

/** Prompts go to standard error, so that they can be answered under `--json` too. */
const output = process.stderr;

export function atTerminal(): boolean {
  return Boolean(process.stdin.isTTY && output.isTTY);
}

export async function choose<Value extends string>(
  message: string,
  options: readonly { value: Value; label: string; hint: string }[],
): Promise<Value | undefined> {
  const { select, isCancel } = await import('@clack/prompts');
  const choice = await select<string>({ message, options: [...options], output });
  return isCancel(choice) ? undefined : (choice as Value);
}

/** Asks one question at a time, with the terminal to itself. `attend` clears the way and says that a person is needed. */
export function terminalPerson(
  attend: (question: string) => { done(): void },
  signal: AbortSignal,
  interrupt: () => void,
): Person {
  let queue: Promise<unknown> = Promise.resolve();

  function ask<Answer>(
    question: string,
    prompt: (clack: typeof import('@clack/prompts')) => Promise<Answer | symbol>,
  ): Promise<Answer> {
    const asked = queue.then(async () => {
      const clack = await import('@clack/prompts');
      const attention = attend(question);
      const answer = await prompt(clack).finally(attention.done);
      if (!clack.isCancel(answer)) return answer as Answer;
      // The prompt swallows Ctrl-C.
      interrupt();
      throw new Fault('environment', 'The question was not answered.');
    });
    queue = asked.catch(() => {});
    return asked;
  }

  return {
    answer: (question, assumed) =>
      ask<string>(question, ({ text }) =>
        text({ message: plain(question), placeholder: plain(assumed), defaultValue: plain(assumed), output, signal }),
      ),
    confirm: (details, question) =>
      ask<boolean>(question, ({ confirm }) => {
        output.write(`\n${plain(details)}\n\n`);
        return confirm({ message: question, output, signal });
      }),
  };
}
