import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

let self: string | undefined;

/** This process as `<pid>-<start time>`. The start time tells it from a later process with the same id. */
export function thisOwner(): string {
  self ??= `${process.pid}-${startTime(process.pid)}`;
  return self;
}

/** The process id in a text that begins with an owner, if that very process still runs. */
export function liveOwner(text: string): number | undefined {
  const [, pid, started] = /^(\d+)-(\d+)/.exec(text) ?? [];
  return pid && startTime(Number(pid)) === started ? Number(pid) : undefined;
}

function startTime(pid: number): string | undefined {
  try {
    const { state, started } = process.platform === 'linux' ? readFromProc(pid) : readFromPs(pid);
    return state?.startsWith('Z') ? undefined : started;
  } catch {
    return undefined;
  }
}

function readFromProc(pid: number): { state?: string; started?: string } {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // The program's name comes first, in brackets, and may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { state: fields[0], started: fields[19] };
}

function readFromPs(pid: number): { state?: string; started?: string } {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const line = execFileSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  const [state, ...date] = line.trim().split(/\s+/);
  return { state, started: String(Date.parse(`${date.join(' ')} UTC`)) };
}
