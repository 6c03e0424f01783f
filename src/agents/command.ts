import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { Fault } from '../model/fault.ts';
import { oneLine } from '../model/text.ts';
import type { Agent, AgentCall, AgentReply } from './agent.ts';
import { locateProgram, type Program } from './program.ts';
import { describeExit, isRecord, parseJson, recordStream } from './streams.ts';
import { type Supervisor, supervise, wholePrompt } from './supervise.ts';

const REPLY_LIMIT = 8_000_000;
/** How long a program that has printed a reply may stay silent before that reply is taken as its last line. */
const LINGER_MS = 2000;

type Reply = Record<string, unknown>;

/** Any program: one JSON request on standard input, one line of JSON at the end of standard output. */
export function commandAgent(spec: { command: string[]; model?: string }, root: string): Agent {
  return {
    async probe() {
      locateProgram(spec.command, root);
      return 'whatever account the command uses';
    },
    call: (call) =>
      supervise(call, async (supervisor) =>
        exchange(locateProgram(spec.command, root), requestFor(call, spec.model), call, supervisor),
      ),
  };
}

function requestFor(call: AgentCall, model: string | undefined): string {
  const { role, purpose, item, turn, schema } = call;
  return JSON.stringify({
    role,
    purpose,
    item,
    turn,
    model,
    prompt: wholePrompt(call.prompt),
    schema,
    criteria: call.criteria.map(({ id, text }) => ({ id, text })),
    questions: call.questions.map(({ id, text }) => ({ id, text })),
    dimensions: call.dimensions.map(({ name, max, pass }) => ({ name, max, pass })),
  });
}

async function exchange(
  program: Program,
  request: string,
  call: AgentCall,
  supervisor: Supervisor,
): Promise<AgentReply> {
  // A read-only role gets a throwaway checkout, which stays writable: the program may need scratch files there.
  const child = call.checkout.start(program.argv, { readable: program.readable, signal: supervisor.signal });
  const errors = recordStream(child.stderr, supervisor.record);
  recordStream(child.stdout, supervisor.record);
  const lastLine = watchLastLine(child.stdout, () => void child.stop());
  // A program is free not to read its input.
  child.stdin.on('error', () => {}).end(`${request}\n`);

  const [{ exitCode }] = await Promise.all([child.exited, finished(child.stdout), finished(child.stderr)]);

  const line = lastLine();
  const reply = asReply(line);
  if (reply) return interpret(reply, call);
  const cause = line ? `its last line is not a reply: ${oneLine(line)}` : 'it printed no reply';
  return { ending: 'broken', problem: describeExit(exitCode, [cause, errors()].filter(Boolean).join('\n')) };
}

/** Keeps only the last line that is not blank, and says when that line is a reply and nothing has followed it. */
function watchLastLine(stream: Readable, onLinger: () => void): () => string {
  let line = '';
  let ended = false;
  let timer: NodeJS.Timeout | undefined;
  stream.on('data', (chunk: string) => {
    const text = chunk.trimEnd();
    const start = text.lastIndexOf('\n') + 1;
    if (text && (start > 0 || ended)) line = '';
    if (line.length < REPLY_LIMIT) line += chunk.slice(start);
    ended = chunk.includes('\n', text.length) || (ended && !text);
    if (!text) return;
    clearTimeout(timer);
    if (text.endsWith('}')) timer = setTimeout(() => asReply(line) && onLinger(), LINGER_MS).unref();
  });
  return () => {
    clearTimeout(timer);
    return line.trim();
  };
}

function asReply(line: string): Reply | undefined {
  const value = parseJson(line.trim());
  return isRecord(value) && ('output' in value || isRecord(value.error)) ? value : undefined;
}

function interpret({ output, error, costUsd }: Reply, call: AgentCall): AgentReply {
  const cost = amount(costUsd);
  if (cost !== undefined) call.onUsage({ costUsd: cost });
  if (!isRecord(error)) return { ending: 'finished', output };
  const message = oneLine(String(error.message ?? 'it gave no reason'), 1000);
  if (error.kind === 'auth')
    throw new Fault(
      'unavailable',
      `The ${call.role}'s credentials were refused (${message}). Mend its login and resume.`,
    );
  if (error.kind === 'rate_limit') throw new Fault('rate_limit', message, amount(error.retryAfterSeconds));
  return { ending: 'broken', problem: message };
}

function amount(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : undefined;
}
