import { Fault, messageOf } from '../model/fault.ts';
import { count } from '../model/text.ts';
import type { Usage } from '../model/usage.ts';
import { afterAwake } from '../workspace/clock.ts';
import type { AgentCall, AgentReply, Prompt } from './agent.ts';

const TRANSCRIPT_LIMIT = 8_000_000;

/** What an adapter reports to while its program runs. */
export interface Supervisor {
  /** Aborts on cancellation, on timeout, and when a limit is reached. The adapter then ends its program. */
  signal: AbortSignal;
  spend(usage: Usage): void;
  /** A round of tools is over and another request would follow: this is where the allowance and the step limit stop it. */
  step(): void;
  /** Ends the call with a fault that the adapter learnt of on the side. */
  fail(fault: Fault): void;
  /** Names the conversation as soon as it is known, so that a call that is cut short can be continued. */
  converse(conversation: string): void;
  record(line: string): void;
  /** Runs when the call ends, however it ends, last registered first. */
  afterwards(cleanUp: () => unknown): void;
}

/** Runs one call under its limits, and turns however it stopped into the reply or the fault that `Agent` promises. */
export async function supervise(
  call: AgentCall,
  work: (supervisor: Supervisor) => Promise<AgentReply>,
): Promise<AgentReply> {
  call.signal.throwIfAborted();
  const limits = new AbortController();
  const cancel = (): void => limits.abort();
  call.signal.addEventListener('abort', cancel);
  const cancelTimer = afterAwake(call.timeoutSeconds * 1000, () =>
    limits.abort({ ending: 'timeout', problem: `it did not finish in ${count(call.timeoutSeconds, 'second')}` }),
  );
  let conversation: string | undefined;
  const cleanUps: (() => unknown)[] = [];
  const supervisor: Supervisor = {
    ...meter(call, limits),
    signal: limits.signal,
    fail: (fault) => limits.abort(fault),
    converse: (id) => {
      conversation = id;
    },
    record: boundedTranscript(call),
    afterwards: (cleanUp) => cleanUps.unshift(cleanUp),
  };

  const result = await work(supervisor).catch(brokenUnlessFault);
  cancelTimer();
  call.signal.removeEventListener('abort', cancel);
  for (const cleanUp of cleanUps) await cleanUp();

  // An answer that arrived just as a limit did has been paid for, so it is kept.
  const answered = !(result instanceof Fault) && result.ending === 'finished' && result.output !== undefined;
  if (!answered) call.signal.throwIfAborted();
  const outcome: AgentReply | Fault = limits.signal.aborted && !answered ? limits.signal.reason : result;
  if (outcome instanceof Fault) throw outcome;
  return conversation ? { ...outcome, conversation } : outcome;
}

/** For a program that holds conversations. If it breaks before one has begun, the fault is not in the work. */
export async function superviseProgram(
  name: string,
  call: AgentCall,
  work: (supervisor: Supervisor) => Promise<AgentReply>,
): Promise<AgentReply> {
  const reply = await supervise(call, work);
  if (reply.ending !== 'broken' || reply.conversation) return reply;
  throw new Fault(
    'unavailable',
    `${name} did not start (${reply.problem}). Check that it runs by itself, then resume.`,
  );
}

export function wholePrompt(prompt: Prompt): string {
  return [prompt.stable, prompt.specific].filter(Boolean).join('\n\n');
}

function brokenUnlessFault(error: unknown): AgentReply | Fault {
  return error instanceof Fault ? error : { ending: 'broken', problem: messageOf(error) };
}

function meter(call: AgentCall, limits: AbortController): Pick<Supervisor, 'spend' | 'step'> {
  const spent = { costUsd: 0, tokens: 0, steps: 0 };
  return {
    spend({ costUsd = 0, tokens = 0 }) {
      spent.costUsd += costUsd;
      spent.tokens += tokens;
      if (costUsd > 0 || tokens > 0) call.onUsage({ ...(costUsd > 0 && { costUsd }), ...(tokens > 0 && { tokens }) });
    },
    step() {
      const usedUp =
        spent.costUsd > 0 ? spent.costUsd >= call.allowance.costUsd : spent.tokens >= call.allowance.tokens;
      if (usedUp) limits.abort(budgetFault(call));
      else if (++spent.steps >= call.maxSteps)
        limits.abort({ ending: 'out_of_steps', problem: `it did not finish in ${count(call.maxSteps, 'step')}` });
    },
  };
}

function budgetFault(call: AgentCall): Fault {
  if (!call.allowance.ofItem) return new Fault('budget', `The ${call.role} used up what was left of the budget.`);
  const advice = 'Raise budget.item_usd in autobuild.yaml, and resume.';
  return new Fault('item_budget', `The ${call.role} used up what was left of the budget of ${call.item}. ${advice}`);
}

function boundedTranscript(call: AgentCall): (line: string) => void {
  let room = TRANSCRIPT_LIMIT;
  return (line) => {
    if (room <= 0) return;
    room -= line.length + 1;
    call.onTranscript(room > 0 ? line : `[the transcript stops here, at ${TRANSCRIPT_LIMIT} characters]`);
  };
}
