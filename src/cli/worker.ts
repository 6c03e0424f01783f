import { plain } from '../views/style.ts';
import { openRepository } from '../workspace/repository.ts';
import { type CommonFlags, printResult, say } from './output.ts';
import { withTemporal } from './run/cluster.ts';

const DEFAULT_SLOTS = 2;

interface Flags extends CommonFlags {
  cluster: string;
  maxParallel?: number;
  sandbox?: boolean;
}

export async function run(flags: Flags): Promise<number> {
  const repository = await openRepository(process.cwd());
  const { serve } = await withTemporal(import('../cluster/worker/worker.ts'));
  const stop = new AbortController();
  // Only the first of each is caught, so a second Ctrl-C does not wait for steps to be handed back.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => stop.abort());
  await serve(repository, {
    address: flags.cluster,
    slots: flags.maxParallel ?? DEFAULT_SLOTS,
    sandbox: flags.sandbox !== false,
    verbose: flags.verbose === true,
    signal: stop.signal,
    say: (text) => say(flags, plain(text)),
  });
  printResult(flags, 'The worker has stopped.', { outcome: 'done' });
  return 0;
}
