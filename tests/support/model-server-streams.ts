import { randomUUID } from 'node:crypto';

const usage = { input_tokens: 1000, output_tokens: 100 };
export const TOKENS_PER_REQUEST = usage.input_tokens + usage.output_tokens;

export interface Tool {
  name: string;
  namespace?: string;
}

export type Block = { text: string } | (Tool & { input: unknown });

interface Offered {
  type?: string;
  name?: string;
  tools?: Offered[];
}

export function toolsIn(body: { tools?: Offered[]; input?: Offered[] }): Tool[] {
  // Codex offers some models their tools among the input.
  return [body, ...(body.input ?? [])]
    .flatMap(({ tools }) => tools ?? [])
    .flatMap(({ type, name, tools }) =>
      tools ? tools.map((tool) => ({ name: `${tool.name}`, namespace: name })) : { name: `${name ?? type}` },
    );
}

const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '')}`;

export function messagesStream(block: Block, model: string) {
  const [start, delta] =
    'text' in block
      ? [
          { type: 'text', text: '' },
          { type: 'text_delta', text: block.text },
        ]
      : [
          { type: 'tool_use', id: newId('toolu'), name: block.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
        ];
  const message = {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    usage: { ...usage, output_tokens: 1 },
  };
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: start },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    {
      type: 'message_delta',
      delta: { stop_reason: 'text' in block ? 'end_turn' : 'tool_use' },
      usage: { output_tokens: usage.output_tokens },
    },
    { type: 'message_stop' },
  ];
}

export function responsesStream(block: Block, model: string) {
  const response = { id: newId('resp'), model, created_at: 0 };
  const item = responsesItem(block);
  return [
    { type: 'response.created', response },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { ...response, usage: { ...usage, total_tokens: TOKENS_PER_REQUEST } } },
  ];
}

function responsesItem(block: Block) {
  if ('text' in block)
    return {
      type: 'message',
      id: newId('msg'),
      role: 'assistant',
      content: [{ type: 'output_text', text: block.text }],
    };
  const { name, namespace, input } = block;
  const call = { id: newId('fc'), call_id: newId('call'), name, namespace };
  return typeof input === 'string'
    ? { ...call, type: 'custom_tool_call', input }
    : { ...call, type: 'function_call', arguments: JSON.stringify(input) };
}
