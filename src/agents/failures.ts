import { Fault } from '../model/fault.ts';
import { oneLine } from '../model/text.ts';

/** A model request that failed. Without a status, the server was not reached. */
export interface Failure {
  status?: number;
  message: string;
  retryAfterSeconds?: number;
}

/** Who pays, and what to do when they are turned away. */
export interface Account {
  agent: string;
  description: string;
  remedy: string;
}

/** A wait longer than this is left to the engine, which shows it and does not count it against the call's time. */
export const LONG_WAIT_SECONDS = 10;

const OUT_OF_CREDIT = /insufficient_quota|exceeded your current quota|credit balance/i;

export function isPassing({ status }: Failure): boolean {
  return status === undefined || status === 408 || status === 429 || status >= 500;
}

/** Undefined when the request itself was at fault, such as one that is too long: that is a broken call. */
export function faultFor(failure: Failure, { agent, description, remedy }: Account): Fault | undefined {
  const { status, retryAfterSeconds } = failure;
  const detail = oneLine(failure.message, 300);
  const unavailable = (message: string): Fault => new Fault('unavailable', message);
  if (status === undefined)
    return unavailable(
      `${agent} cannot reach its model server (${detail}). Check the network and base_url, then resume.`,
    );
  if (status === 402 || OUT_OF_CREDIT.test(failure.message))
    return unavailable(`${agent}'s account (${description}) is out of credit (${detail}). Add credit, then resume.`);
  if (status === 401 || status === 403)
    return unavailable(`${agent}'s credentials (${description}) were refused (${detail}). ${remedy}`);
  if (status === 404)
    return unavailable(`${agent}'s model was not found (${detail}). Check the model's name and base_url.`);
  if (!isPassing(failure)) return undefined;
  const state = status === 429 ? 'rate limited' : 'overloaded';
  return new Fault('rate_limit', `${agent} is ${state} (${detail})`, retryAfterSeconds);
}

export function secondsUntil(epochMs: number): number | undefined {
  return Number.isFinite(epochMs) ? Math.max(0, Math.ceil((epochMs - Date.now()) / 1000)) : undefined;
}

/** For a program that reports a failed request only as a sentence. Never applied to what a model or a command wrote. */
export function failureIn(message: string): Failure | undefined {
  const code = /\b(?:status|HTTP|code)\W{0,3}([45]\d\d)\b/i.exec(message)?.[1];
  if (code) return { status: Number(code), message };
  if (OUT_OF_CREDIT.test(message) || /quota exceeded/i.test(message)) return { status: 402, message };
  if (/rate.?limit|usage limit|too many requests/i.test(message)) return { status: 429, message };
  if (/overloaded|high demand|at capacity/i.test(message)) return { status: 503, message };
  if (/unauthori[sz]ed|authentication|api.?key|(?:log|sign) ?in again/i.test(message)) return { status: 401, message };
  if (/ECONNREFUSED|ENOTFOUND|(?:cannot|unable to) connect|connection (?:refused|failed)|error sending/i.test(message))
    return { message };
  return undefined;
}
