const TICK_MS = 1000;

/**
 * A timer that leaves out time during which the machine slept or this process was stopped. It counts short ticks, and
 * a tick that arrives very late counts as little more than one that came on time. Returns a function that cancels it.
 */
export function afterAwake(ms: number, callback: () => void): () => void {
  let timer: NodeJS.Timeout;
  const wait = (remaining: number): void => {
    const started = performance.now();
    const onTick = (): void => {
      const left = remaining - Math.min(performance.now() - started, 2 * TICK_MS);
      if (left > 0) wait(left);
      else callback();
    };
    timer = setTimeout(onTick, Math.min(remaining, TICK_MS));
  };
  wait(ms);
  return () => clearTimeout(timer);
}
