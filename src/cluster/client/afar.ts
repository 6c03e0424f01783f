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

/** False when the run has ended on the cluster. */
export function tell(dispatch: Dispatch, word: { note: string } | { stop: Ending }): Promise<boolean> {
  return withServer(dispatch, async ({ client }) => {
    const workflow = client.workflow.getHandle(dispatch.name);
    try {
      await ('note' in word ? workflow.signal(SIGNALS.steer, [word.note]) : workflow.signal(SIGNALS.stop, word.stop));
      return true;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return false;
      throw error;
    }
  });
}

async function withServer<Result>(dispatch: Dispatch, work: (server: Server) => Promise<Result>): Promise<Result> {
  const server = await connect(dispatch);
  return work(server).finally(() => server.client.connection.close());
}
