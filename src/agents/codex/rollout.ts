import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { secondsUntil } from '../failures.ts';
import { isRecord, parseJson } from '../streams.ts';
import type { Supervisor } from '../supervise.ts';

const READ_LIMIT = 16_000_000;

export interface Rollout {
  /** Reports what has been added since last time. */
  catchUp(conversation: string): void;
  /** Until a usage limit that has been reached resets. */
  secondsToReset(): number | undefined;
}

/** The file in which Codex keeps a conversation. */
export function findRollout(home: string, conversation: string): string | undefined {
  const folder = join(home, 'sessions');
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const name = readdirSync(folder, { recursive: true, encoding: 'utf8' }).find((path) =>
    path.endsWith(`${conversation}.jsonl`),
  );
  return name && join(folder, name);
}

/**
 * The SDK gives tokens only when a turn completes, as the conversation's total. The rollout has them for each request,
 * which a budget, a step limit and a killed call all need.
 */
export function followRollout(home: string, supervisor: Supervisor, continued?: string): Rollout {
  let file = continued && findRollout(home, continued);
  let offset = file ? statSync(file).size : 0;
  let usedTools = false;
  let latestTotal: unknown;
  let limits: unknown[] = [];

  const read = (payload: Record<string, unknown>): void => {
    if (/_call$/.test(String(payload.type))) usedTools = true;
    if (isRecord(payload.rate_limits)) limits = Object.values(payload.rate_limits);
    if (payload.type !== 'token_count' || !isRecord(payload.info)) return;
    const { last_token_usage: usage, total_token_usage: total } = payload.info;
    // The same count comes again when only the rate limits have changed.
    if (!isRecord(usage) || !isRecord(total) || total.total_tokens === latestTotal) return;
    latestTotal = total.total_tokens;
    supervisor.spend({
      tokens: Number(usage.input_tokens) - Number(usage.cached_input_tokens) + Number(usage.output_tokens),
    });
    if (usedTools) supervisor.step();
    usedTools = false;
  };

  const catchUp = (conversation: string): void => {
    file ||= findRollout(home, conversation);
    if (!file) return;
    const added = wholeLinesFrom(file, offset);
    offset += added.length;
    for (const entry of added.toString().split('\n').map(parseJson))
      if (isRecord(entry) && isRecord(entry.payload)) read(entry.payload);
  };
  const secondsToReset = (): number | undefined => {
    const reached = limits.filter(isRecord).filter(({ used_percent }) => Number(used_percent) >= 100);
    return secondsUntil(Math.max(...reached.map(({ resets_at }) => Number(resets_at) * 1000)));
  };
  return { catchUp, secondsToReset };
}

function wholeLinesFrom(file: string, offset: number): Buffer {
  const entry = statSync(file, { throwIfNoEntry: false });
  if (!entry?.isFile() || entry.size <= offset) return Buffer.alloc(0);
  const bytes = Buffer.alloc(Math.min(entry.size - offset, READ_LIMIT));
  const descriptor = openSync(file, 'r');
  readSync(descriptor, bytes, { position: offset });
  closeSync(descriptor);
  return bytes.length === READ_LIMIT ? bytes : bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
}
