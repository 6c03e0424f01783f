import type { RunState } from '../../model/state.ts';
import { createContext } from '../../workspace/context.ts';
import type { Repository } from '../../workspace/repository.ts';

/** Takes out the secrets of our environment and of the run's `copy` files. */
export function redactorOf(repository: Repository, { id, settings }: RunState): (text: string) => string {
  const { secrets } = createContext(repository, settings.project, { runId: id });
  return (text) => secrets.redact(text);
}
