import type { Supervisor } from '../supervise.ts';

/** The counts in Anthropic's, OpenAI's and Google's streams. Those of -1 are cached tokens that another includes. */
const SIGNS: Record<string, number> = {
  input_tokens: 1,
  cache_creation_input_tokens: 1,
  output_tokens: 1,
  prompt_tokens: 1,
  completion_tokens: 1,
  cached_tokens: -1,
  promptTokenCount: 1,
  candidatesTokenCount: 1,
  thoughtsTokenCount: 1,
  cachedContentTokenCount: -1,
};
// Inside a model's own text the quotes are escaped, so it cannot match.
const COUNT = new RegExp(`"(${Object.keys(SIGNS).join('|')})": ?(\\d+)`, 'g');
const OVERLAP = 64;

export interface TokenCounter {
  /** Reads one response of the model server as it passes through the relay. */
  watch(response: NodeJS.ReadableStream): void;
  /** For an agent that did not go through the relay: what it says at the end, which may cover only its last request. */
  fallBackOn(usage: unknown): void;
}

/** ACP reports usage only when a turn ends, if at all, and a call that is killed must not be forgotten. */
export function countTokens(supervisor: Supervisor): TokenCounter {
  let counted = false;
  return {
    watch(response) {
      const counts = new Map<string, number>();
      let tail = '';
      response.on('data', (chunk: Buffer) => {
        const text = tail + chunk.toString('latin1');
        for (const [, name = '', amount] of text.matchAll(COUNT)) counts.set(name, Number(amount));
        tail = text.slice(-OVERLAP);
      });
      response.on('close', () => {
        const tokens = [...counts].reduce((sum, [name, amount]) => sum + (SIGNS[name] ?? 0) * amount, 0);
        counted ||= tokens > 0;
        supervisor.spend({ tokens });
      });
    },
    fallBackOn(usage) {
      const { inputTokens, outputTokens } = Object(usage);
      if (!counted) supervisor.spend({ tokens: Number(inputTokens) + Number(outputTokens) || 0 });
    },
  };
}
