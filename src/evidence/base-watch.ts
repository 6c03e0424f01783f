import { type Baseline, baselineOf } from './baseline.ts';
import type { EvidenceContext } from './check.ts';
import type { CheckCommand, Measurement } from './measurement.ts';
import { GENEROUS_MS, type Limit, limitAfter } from './time-limit.ts';

/** The base's measurement, as one check sees it. */
export interface BaseWatch {
  /** Undefined while the base is still being measured. */
  known(): Measurement | undefined;
  measured(): Promise<Measurement>;
  /** As `measured`, but by this run: the machine may have broken since an earlier one found the base green. */
  confirmed(): Promise<Measurement>;
  limit(command: CheckCommand | 'test'): Limit;
}

const PORT_TAKEN = /EADDRINUSE|address already in use/i;

/** Has the base measured beside `work`, and leaves none of its processes behind. */
export async function withBase<T>(
  outer: EvidenceContext,
  base: string,
  work: (watch: BaseWatch) => Promise<T>,
): Promise<T> {
  const finished = new AbortController();
  const context = { ...outer, signal: AbortSignal.any([outer.signal, finished.signal]) };
  let latest: Baseline | undefined;
  let pending: Promise<Measurement>;
  let renewed = false;

  const ask = (stale?: Baseline): void => {
    pending = baselineOf(context, base, stale).then((baseline) => {
      latest = baseline;
      return baseline.measurement;
    });
    pending.catch(() => {});
  };
  const renewIf = async (isStale: (baseline: Baseline) => boolean): Promise<Measurement> => {
    await pending;
    if (!renewed && latest && isStale(latest)) {
      renewed = true;
      outer.onActivity('measuring the base again');
      ask(latest);
    }
    return pending;
  };
  // Two suites that ran at once may have wanted the same port, and a red base would excuse real failures.
  const collided = ({ measurement: { test } }: Baseline): boolean => PORT_TAKEN.test(test?.output ?? '');

  ask();
  try {
    return await work({
      known: () => latest?.measurement,
      measured: () => renewIf(collided),
      confirmed: () => renewIf((baseline) => baseline.remembered || collided(baseline)),
      limit: (command) =>
        latest
          ? limitAfter(latest.measurement[command])
          : pending.then(
              (measurement) => limitAfter(measurement[command]),
              () => GENEROUS_MS,
            ),
    });
  } finally {
    finished.abort();
    await renewIf(() => false).catch(() => {});
  }
}
