import type { RawTest, Report, Unfinished } from './runner.ts';

/** What our hooks write, one on a line, at the moment it happens, so that a killed run still leaves its results. */
type HookEvent =
  | { event: 'start'; filtered: boolean }
  | ({ event: 'begin'; id: string } & Unfinished)
  | { event: 'finish'; id: string }
  | ({ event: 'test'; id?: string } & RawTest)
  | { event: 'end' };

const STATUSES = ['passed', 'failed', 'skipped'];

export function readEvents(text: string): Omit<Report, 'runner'> {
  const report = { tests: [] as RawTest[], complete: false, filtered: false };
  const running = new Map<string | undefined, Unfinished>();
  for (const entry of jsonLines<HookEvent>(text)) {
    if (entry.event === 'start') report.filtered = entry.filtered;
    else if (entry.event === 'end') report.complete = true;
    else if (entry.event === 'begin' && Array.isArray(entry.name)) running.set(entry.id, entry);
    else running.delete(entry.id);
    if (entry.event === 'test' && Array.isArray(entry.name) && STATUSES.includes(entry.status))
      report.tests.push(entry);
  }
  return { ...report, unfinished: report.complete ? [] : [...running.values()] };
}

/** The objects in a text, one on a line. A process that is killed may leave a torn one. */
export function* jsonLines<T>(text: string): Generator<T> {
  for (const line of text.split('\n')) {
    if (!line.startsWith('{')) continue;
    try {
      yield JSON.parse(line);
    } catch {}
  }
}
