import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolKind,
} from '@agentclientprotocol/sdk';
import type { AgentCall } from '../agent.ts';
import { showActivity } from '../launch.ts';
import type { Supervisor } from '../supervise.ts';
import { RESULT_TOOL } from './result-tool.ts';

const MESSAGE_LIMIT = 1_000_000;

const FORBIDDEN: Record<AgentCall['access'], ToolKind[]> = {
  read: ['edit', 'delete', 'move', 'execute'],
  run: ['edit', 'delete', 'move'],
  write: [],
};

const VERBS: Partial<Record<ToolKind, string>> = {
  read: 'Read',
  edit: 'Edit',
  delete: 'Delete',
  move: 'Move',
  search: 'Search',
  execute: 'Run',
};

/** Nobody is there to ask, so the role decides. An agent need not ask at all, which is what the sandbox is for. */
export function decidePermission(
  { toolCall, options }: RequestPermissionRequest,
  call: AgentCall,
): RequestPermissionResponse {
  const wanted = FORBIDDEN[call.access].includes(toolCall.kind ?? 'other') ? 'reject_once' : 'allow_once';
  const option = options.find(({ kind }) => kind === wanted);
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}

export interface Progress {
  /** Until then, updates replay a continued conversation, which has cost `costUsd` so far. */
  begin(sessionId: string, costUsd: number): void;
  take(update: SessionUpdate): void;
  /** What the agent has said since it last used a tool. */
  lastMessage(): string;
}

export function trackProgress(call: AgentCall, supervisor: Supervisor): Progress {
  const running = new Map<string, { kind?: ToolKind | null; title?: string | null; shown?: boolean }>();
  let message = '';
  let session: { id: string; costUsd: number } | undefined;
  // An agent gives a conversation's cost as a running total, so the name by which it is continued carries that total.
  const remember = (id: string, costUsd: number): void => {
    session = { id, costUsd };
    supervisor.converse(`${costUsd} ${id}`);
  };

  const takeTool = (update: Extract<SessionUpdate, { sessionUpdate: 'tool_call' | 'tool_call_update' }>): void => {
    const known = running.get(update.toolCallId);
    const tool = { kind: update.kind ?? known?.kind, title: update.title ?? known?.title, shown: known?.shown };
    const isResult = tool.title?.includes(RESULT_TOOL);
    if (!tool.shown && !isResult && update.status && update.status !== 'pending') {
      const verb = VERBS[tool.kind ?? 'other'];
      showActivity(call, verb ?? '', (tool.kind !== 'execute' && update.locations?.[0]?.path) || (tool.title ?? ''));
      tool.shown = true;
    }
    message = '';
    if (update.status !== 'completed' && update.status !== 'failed') return void running.set(update.toolCallId, tool);
    running.delete(update.toolCallId);
    // Tools that run together came from one request.
    if (running.size === 0 && !(isResult && update.status === 'completed')) supervisor.step();
  };

  return {
    lastMessage: () => message,
    begin: remember,
    take(update) {
      if (!session) return;
      supervisor.record(JSON.stringify(update));
      if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') takeTool(update);
      if (
        update.sessionUpdate === 'agent_message_chunk' &&
        update.content.type === 'text' &&
        message.length < MESSAGE_LIMIT
      )
        message += update.content.text;
      if (
        update.sessionUpdate === 'usage_update' &&
        update.cost?.currency === 'USD' &&
        update.cost.amount > session.costUsd
      ) {
        supervisor.spend({ costUsd: update.cost.amount - session.costUsd });
        remember(session.id, update.cost.amount);
      }
    },
  };
}
