import { WorkflowNotFoundError } from '@temporalio/client';
import type { Dispatch, Ending } from '../../model/run.ts';
import { apply, conclude, type RunState } from '../../model/state.ts';
import { connect, type Server } from '../connection.ts';
import { SIGNALS } from '../protocol.ts';
import { readNews } from './history.ts';

// What other commands can do with a run to which no client is attached. None of it writes the journal.

/** Brings a state up to date, in memory. */
export function peek(state: RunState, dispatch: Dispatch & { seen: number }): Promise<void> {
  return withServer(dispatch, async (server) => {
    for await (const page of readNews(server, dispatch.name, dispatch.seen)) {
      for (const { news } of page.news) if (news.type !== 'delivery') apply(state, news);
      if (page.ending) conclude(state, { ...page.ending, message: page.ending.message?.split('\n')[0] });
    }
  });
}

export function hasEnded(dispatch: Dispatch): Promise<boolean> {
  return withServer(dispatch, async ({ client }) => {
    const found = await client.workflow.getHandle(dispatch.name).describe().catch(unlessGone);
    return found?.status.name !== 'RUNNING';
  });
}

export function tell(dispatch: Dispatch, word: { note: string } | { stop: Ending }): Promise<void> {
  return withServer(dispatch, ({ client }) => {
    const workflow = client.workflow.getHandle(dispatch.name);
    const sent =
      'note' in word ? workflow.signal(SIGNALS.steer, [word.note]) : workflow.signal(SIGNALS.stop, word.stop);
    return sent.catch(unlessGone);
  });
}

function unlessGone(error: unknown): undefined {
  if (error instanceof WorkflowNotFoundError) return undefined;
  throw error;
}

async function withServer<Result>(dispatch: Dispatch, work: (server: Server) => Promise<Result>): Promise<Result> {
  const server = await connect(dispatch);
  return work(server).finally(() => server.client.connection.close());
}
