// Seeded trials of the rule by which `loop optimize` keeps a change, and of a simpler rule to set it against.

/** The same stream of numbers in [0, 1) for the same seed. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Times a program of a given cost. Noise is log-normal, `drift` is what each run adds, `tick` the clock's resolution. */
function machine(random, { noise, drift = 0, tick = 0 }) {
  let load = 1;
  return (cost) => {
    const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    load *= 1 + drift;
    const time = 100 * cost * load * Math.exp(noise * normal);
    return tick ? Math.round(time / tick) * tick : time;
  };
}

/** `statistics` is src/workflows/loop/statistics.ts. */
export function pairedRule(statistics, maxPairs) {
  const rule = { maximize: false, maxPairs };
  return (time, costs, random) => {
    const measured = { samples: [[], []], exact: false, simpler: false };
    do {
      for (const side of random() < 0.5 ? [0, 1] : [1, 0]) measured.samples[side].push(time(costs[side]));
    } while (!statistics.seenEnough('gain', measured, rule));
    return { kept: statistics.compare(measured, rule).verdict === 'better', pairs: measured.samples[0].length };
  };
}

export function medianOfThree(time, costs) {
  const [before, after] = costs.map((cost) => [time(cost), time(cost), time(cost)].sort((a, b) => a - b)[1]);
  return { kept: after < before, pairs: 3 };
}

/** The percentage of changes kept, and the mean number of pairs, when each truly gains `gain`. */
export function simulate(decide, { gain, trials, seed = 1, ...conditions }) {
  const random = seeded(seed);
  const results = Array.from({ length: trials }, () => decide(machine(random, conditions), [1, 1 - gain], random));
  return {
    kept: (100 * results.filter(({ kept }) => kept).length) / trials,
    pairs: results.reduce((sum, { pairs }) => sum + pairs, 0) / trials,
  };
}
