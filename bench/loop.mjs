// How often `loop optimize` keeps a change, by its true gain; and what a long loop costs. `node bench/loop.mjs [iterations…]`
import { join } from 'node:path';
import { tsImport } from 'tsx/esm/api';
import { medianOfThree, pairedRule, simulate } from './loop-simulation.mjs';
import { autobuild, createRepository, scratch, writeFiles } from './support.mjs';

const statistics = await tsImport('../src/workflows/loop/statistics.ts', import.meta.url);
const TRIALS = 4000;
const RULES = {
  'paired, 30': pairedRule(statistics, 30),
  'paired, 7': pairedRule(statistics, 7),
  'median of 3': medianOfThree,
};
const MACHINES = {
  '1% noise': { noise: 0.01 },
  '10% noise': { noise: 0.1 },
  '10% noise, drift': { noise: 0.1, drift: -0.01 },
  '10% noise, coarse clock': { noise: 0.1, tick: 20 },
};

console.log(`Percent of changes kept, ${TRIALS} trials a cell`);
console.table(
  Object.entries(RULES).flatMap(([rule, decide]) =>
    Object.entries(MACHINES).map(([machine, conditions]) => {
      const cells = [0, 0.02, 0.05, 0.1].map((gain) => [
        gain,
        simulate(decide, { ...conditions, gain, trials: TRIALS }),
      ]);
      const kept = cells.map(([gain, result]) => [`gain ${gain * 100}%`, Number(result.kept.toFixed(1))]);
      return { rule, machine, ...Object.fromEntries(kept), 'pairs for a no-op': Math.round(cells[0][1].pairs) };
    }),
  ),
);

// Every fourth experiment gains, and the others lose. The agent answers at once, so the time is the harness's own.
writeFiles(scratch, {
  'agent.sh': `#!/bin/sh
request=$(cat)
case $request in
  *'"role":"coach"'*) echo '{"output":{"decision":"approve","criteria":[{"id":"AC-1","met":true,"evidence":[{"kind":"file","ref":"cost.txt:1"}]},{"id":"AC-2","met":true,"evidence":[{"kind":"file","ref":"cost.txt:1"}]}]},"costUsd":0}' ;;
  *) turn=$(printf %s "$request" | grep -o '"turn":[0-9]*' | head -1 | cut -d: -f2)
     echo $((turn % 4 ? 20000 + turn : 10000 - turn)) > cost.txt
     echo '{"output":{"status":"done","notes":"Note '$turn'"},"costUsd":0}' ;;
esac
`,
});
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [20, 80];
console.table(
  sizes.map((iterations) => {
    const config = JSON.stringify({ agents: { default: { command: [join(scratch, 'agent.sh')] } } });
    const root = createRepository({ 'cost.txt': '10000\n', 'autobuild.yaml': config });
    const ideas = Array.from({ length: iterations }, (_, index) => ['--experiment', `idea ${index + 1}`]).flat();
    const flags = [
      '--signal',
      'cat cost.txt',
      '--metric',
      '(\\d+)',
      '--scope',
      'cost.txt',
      '--yes',
      '--json',
      '--no-sandbox',
    ];
    const limit = ['--max-iterations', String(iterations)];
    const { seconds, megabytes, stdout } = autobuild(root, ['loop', 'optimize', 'cost', ...flags, ...limit, ...ideas]);
    const { items } = JSON.parse(stdout);
    const kept = items.filter(({ status }) => status === 'keep').length;
    return {
      iterations: items.length,
      kept,
      'ms each': Math.round((seconds * 1000) / items.length),
      'peak MB': megabytes,
    };
  }),
);
