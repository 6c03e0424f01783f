import { condition } from '@temporalio/workflow';

const MAX_BATCH = 100;

export interface Outbox<Entry> {
  add(entry: Entry): void;
  /** Resolves once all has been sent. */
  close(): Promise<void>;
}

/** Sends entries in order. All that the workflow adds before it next waits goes as one batch, to keep history short. */
export function createOutbox<Entry>(send: (batch: Entry[], more: boolean) => Promise<unknown>): Outbox<Entry> {
  const waiting: Entry[] = [];
  let closed = false;

  async function pump(): Promise<void> {
    for (;;) {
      await condition(() => waiting.length > 0 || closed);
      if (waiting.length === 0) return;
      await send(waiting.splice(0, MAX_BATCH), waiting.length > 0);
    }
  }

  const sent = pump();
  return {
    add: (entry) => void waiting.push(entry),
    close() {
      closed = true;
      return sent;
    },
  };
}
