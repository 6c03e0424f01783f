import { shuffle } from 'simple-statistics';
import { codeLines, readChange } from '../../evidence/change.ts';
import { Fault } from '../../model/fault.ts';
import type { Crash, MeasureInput, Samples } from '../../model/loop-steps.ts';
import { seenEnough } from '../../workflows/loop/statistics.ts';
import { reportActivity, type StepContext } from '../context.ts';
import {
  type Bench,
  crashOf,
  excerptOf,
  failureOf,
  metricOf,
  type SignalRun,
  saveRunLog,
  timeoutAfter,
  withBench,
} from './signal.ts';

/** A commit's signal failed, which ends the measurement. */
class Failure extends Error {
  readonly index: number;
  readonly run: SignalRun;

  constructor(reason: string, index: number, run: SignalRun) {
    super(reason);
    this.index = index;
    this.run = run;
  }
}

/** Runs one commit's signal, and gives its metric. */
type Sampler = () => Promise<number>;

/** Measures commits side by side, each in a clean checkout of its own, until the goal's question is settled. */
export async function measure(
  input: MeasureInput,
  context: StepContext,
): Promise<Samples | { crash: Crash; commit: string }> {
  const { commits, goal, exactly } = input;
  const simpler = goal === 'gain' && (await isSimpler(context, commits));
  try {
    const direct = goal === 'gain' && exactly !== undefined && (await measureDirectly(input, context, exactly));
    if (direct) return { samples: direct, exact: true, simpler };
    return await withSamplers(input, context, [...commits.keys()], (samplers) =>
      interleave(input, context, samplers, simpler),
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { message, index, run } = error;
    if (index > 0) return { crash: await crashOf(context, message, run), commit: commits[index] ?? '' };
    throw new Fault(
      'environment',
      `The signal no longer works on a commit where it did. ${message} Make it dependable, and resume.\n${excerptOf(run)}`,
    );
  }
}

/** The incumbent's number is known. The candidate's must repeat too before it counts in its favour. */
function measureDirectly(
  input: MeasureInput,
  context: StepContext,
  incumbent: number,
): Promise<number[][] | undefined> {
  return withSamplers(input, context, [1], async ([sample]) => {
    const value = await sample?.();
    if (value === undefined) return undefined;
    const worse = input.signal.maximize ? value < incumbent : value > incumbent;
    return worse || value === (await sample?.()) ? [[incumbent], [value]] : undefined;
  });
}

async function interleave(
  input: MeasureInput,
  context: StepContext,
  samplers: Sampler[],
  simpler: boolean,
): Promise<Samples> {
  const { goal, maxPairs, signal } = input;
  const warmUp: number[] = [];
  for (const sample of samplers) warmUp.push(await sample());
  const measured: Samples = { samples: samplers.map(() => []), exact: false, simpler };
  for (let round = 1; ; round++) {
    reportActivity(context, `round ${round} of at most ${maxPairs}`);
    // In random order, so that neither drift nor going first favours one of them.
    for (const [index, sample] of shuffle([...samplers.entries()])) measured.samples[index]?.push(await sample());
    const repeats = round === 1 && measured.samples.every(([value], index) => value === warmUp[index]);
    if (repeats && goal !== 'gain' && input.exactly !== undefined) return { ...measured, exact: true };
    if (seenEnough(goal, measured, { maximize: signal.maximize, maxPairs })) return measured;
  }
}

/** Prepares the checkouts one after another, and keeps them all until the work is done. */
function withSamplers<T>(
  input: MeasureInput,
  context: StepContext,
  [index, ...rest]: number[],
  work: (samplers: Sampler[]) => Promise<T>,
): Promise<T> {
  if (index === undefined) return work([]);
  return withBench(context, input.commits[index] ?? '', (bench) =>
    withSamplers(input, context, rest, (others) => work([() => sampleOn(input, context, bench, index), ...others])),
  );
}

async function sampleOn(
  { signal, seconds, turn }: MeasureInput,
  context: StepContext,
  bench: Bench,
  index: number,
): Promise<number> {
  const run = await bench.run(signal.command, timeoutAfter(seconds));
  if (turn !== undefined && index > 0) saveRunLog(context, turn, signal.command, run);
  const problem = failureOf(signal, run);
  if (problem) throw new Failure(problem, index, run);
  return metricOf(signal, run) ?? 0;
}

/** Fewer lines of code. Comments, blank lines, tests and documents do not count. */
async function isSimpler({ workspace }: StepContext, [before = '', after = '']: string[]): Promise<boolean> {
  const files = (await readChange(workspace.repository, before, after)).of('source', 'other');
  return files.reduce((net, { added, removed }) => net + codeLines(added).length - codeLines(removed).length, 0) < 0;
}
