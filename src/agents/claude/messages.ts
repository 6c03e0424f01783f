import type { Query, SDKAssistantMessage, SDKMessage, SDKResultMessage } from '@anthropic-ai/claude-agent-sdk';
import type { AgentCall, AgentReply } from '../agent.ts';
import { type Account, type Failure, failureIn, faultFor, LONG_WAIT_SECONDS, secondsUntil } from '../failures.ts';
import { showActivity } from '../launch.ts';
import type { Relay } from '../relay.ts';
import { isRecord } from '../streams.ts';
import type { Supervisor } from '../supervise.ts';
import type { Spending } from './spending.ts';

export const OUTPUT_TOOL = 'StructuredOutput';

const STATUSES: Partial<Record<NonNullable<SDKAssistantMessage['error']>, number>> = {
  authentication_failed: 401,
  cloud_credential_error: 401,
  billing_error: 402,
  oauth_org_not_allowed: 403,
  account_on_hold: 403,
  verification_required: 403,
  model_not_found: 404,
  rate_limit: 429,
  overloaded: 529,
};

export interface Listener {
  call: AgentCall;
  supervisor: Supervisor;
  spending: Spending;
  account: Account;
  relay?: Relay;
}

/** What the messages before a failed result said about its cause. */
interface Trouble {
  status?: number;
  resetsAt?: number;
}

/** Reads the program's messages up to its result. */
export async function followMessages(query: Query, listener: Listener): Promise<AgentReply> {
  const { supervisor, spending } = listener;
  const trouble: Trouble = {};
  for await (const message of query) {
    if (message.type === 'stream_event') {
      spending.countTokens(message.event);
      continue;
    }
    supervisor.record(JSON.stringify(message));
    if (message.type === 'result') {
      spending.countCost(message.modelUsage);
      return replyFrom(message, trouble, listener);
    }
    if (message.type === 'assistant') showTools(message, listener.call);
    if (message.type === 'system' && message.subtype === 'init') supervisor.converse(message.session_id);
    noteTrouble(message, trouble, listener);
  }
  return { ending: 'broken', problem: 'it ended without a result' };
}

function showTools({ message }: SDKAssistantMessage, call: AgentCall): void {
  for (const block of message.content) {
    if (block.type !== 'tool_use' || block.name === OUTPUT_TOOL || !isRecord(block.input)) continue;
    const { file_path, command, pattern, url } = block.input;
    const verb = block.name === 'Bash' ? 'Run' : block.name.replace(/^mcp__.+?__/, '');
    showActivity(call, verb, file_path ?? command ?? pattern ?? url);
  }
}

function noteTrouble(message: SDKMessage, trouble: Trouble, { call, supervisor, account }: Listener): void {
  if (message.type === 'assistant') trouble.status = message.error && STATUSES[message.error];
  if (message.type === 'rate_limit_event' && message.rate_limit_info.status === 'rejected')
    trouble.resetsAt = message.rate_limit_info.resetsAt;
  if (message.type !== 'system' || message.subtype !== 'api_retry') return;
  const retryAfterSeconds = Math.ceil(message.retry_delay_ms / 1000);
  const failure = { status: message.error_status ?? undefined, message: message.error, retryAfterSeconds };
  const fault = retryAfterSeconds > LONG_WAIT_SECONDS && faultFor(failure, account);
  if (fault) supervisor.fail(fault);
  else showActivity(call, 'Retry after', message.error_status ? `HTTP ${message.error_status}` : 'no answer');
}

function replyFrom(result: SDKResultMessage, trouble: Trouble, { account, relay }: Listener): AgentReply {
  if (result.subtype === 'error_max_structured_output_retries') return { ending: 'finished' };
  if (result.subtype !== 'success') return { ending: 'broken', problem: result.errors.join('\n') || result.subtype };
  if (!result.is_error) return { ending: 'finished', output: result.structured_output };

  const message = result.result;
  const status = trouble.status ?? result.api_error_status;
  const retryAfterSeconds = secondsUntil(Number(trouble.resetsAt) * 1000);
  const failure: Failure | undefined = status ? { status, message, retryAfterSeconds } : failureIn(message);
  const fault = relay?.fault() ?? (failure && faultFor(failure, account));
  if (fault) throw fault;
  return { ending: 'broken', problem: message };
}
